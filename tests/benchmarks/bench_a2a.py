"""CPU that `trip serve` spends on a calling agent's search."""

import asyncio
import tempfile
import time

import aiohttp
import psutil

from tests.support.core import environ_for
from tests.support.inbound_a2a import SEARCH, bearer, message, rpc
from tests.support.serve import served
from tests.support.webchat import SECRET

CALLERS, EACH = 20, 40
CONTEXT = {
    "caseId": "500A",
    "canal": "WhatsApp",
    "cliente": {"nome": "Maria", "email": "maria@x.com", "telefone": "5511999990000"},
}
LARGE = {f"campo_{number}": "x" * 10 for number in range(2000)}


async def main():
    with tempfile.TemporaryDirectory() as directory:
        environ = environ_for(directory, TRIP_JWT_SECRET=SECRET)
        async with (
            served(environ, directory) as server,
            aiohttp.ClientSession(server.url, headers=bearer(exp=time.time() + 600)) as http,
        ):
            process = psutil.Process(server.process.pid)

            async def talk(target, context_id, count, data=CONTEXT):
                for _ in range(count):
                    sent = message(SEARCH, data, contextId=context_id)
                    rest = ":" in target
                    body = {"message": sent} if rest else rpc(target, message=sent)
                    async with http.post(f"/a2a/{target if rest else ''}", json=body) as response:
                        assert b"LIS-01" in await response.read()

            async def measure(label, target, contexts, each=EACH, data=CONTEXT):
                before = sum(process.cpu_times()[:2])
                await asyncio.gather(*(talk(target, id, each, data) for id in contexts))
                spent = sum(process.cpu_times()[:2]) - before
                print(f"{label}: {spent / len(contexts) / each * 1000:.2f} ms CPU")

            await measure("first request, which loads the SDK", "SendMessage", [None], 1)
            for target in ("SendMessage", "message/send", "message:send", "SendStreamingMessage"):
                await measure(target, target, [f"{target}{n}" for n in range(CALLERS)])
            await measure("a new context each time", "SendMessage", [None] * CALLERS)
            await measure("50 KB of context", "SendMessage", ["large"], 100, LARGE)
            await measure("one context, turns 1-200", "SendMessage", ["long"], 200)
            await talk("SendMessage", "long", 800)
            await measure("one context, turns 1001-1200", "SendMessage", ["long"], 200)


if __name__ == "__main__":
    asyncio.run(main())

"""Just enough of the Agent API to relay through, as a bare ASGI app in its own process.

A reply quotes the message and its sequence number, so that a customer can tell a wrong one. A
message that starts with "[SECONDS]" is answered that much later.
"""

import asyncio
import json
import re
import sys
import uuid

import uvicorn

GOODBYE = "Era só isso, obrigada."
_DELAY = re.compile(r"\[([\d.]+)\]")


def reply_to(sequence, text):
    return f"Anotado ({sequence}): {text} Posso verificar a disponibilidade e os valores para você."


class StandIn:
    def __init__(self, url):
        self.url, self.relayed = url, 0

    async def __call__(self, scope, receive, send):
        body, more = b"", True
        while more:
            event = await receive()
            body, more = body + event.get("body", b""), event.get("more_body")
        content = json.dumps(await self.answer(scope["path"], body)).encode()
        length = b"%d" % len(content)
        headers = [(b"content-type", b"application/json"), (b"content-length", length)]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": content})

    async def answer(self, path, body):
        match path.rpartition("/")[2]:
            case "messages":
                return {"messages": await self.messages(json.loads(body)["message"])}
            case "token":
                urls = {"instance_url": self.url, "api_instance_url": self.url}
                return {"access_token": "token", "token_type": "Bearer", **urls}
            case "sessions":
                return {"sessionId": str(uuid.uuid4()), "messages": []}
            case "relayed":
                return self.relayed
        return {}

    async def messages(self, message):
        sequence, text = message["sequenceId"], message["text"]
        if sequence == 1:
            return [{"type": "Inform", "message": "Olá! Como posso ajudar?"}]
        self.relayed += 1
        if delay := _DELAY.match(text):
            await asyncio.sleep(float(delay[1]))
        inform = {"type": "Inform", "id": str(uuid.uuid4()), "message": reply_to(sequence, text)}
        if text == GOODBYE:
            return [inform, {"type": "SessionEnded", "reason": "ClientRequest"}]
        return [inform]


if __name__ == "__main__":
    port = int(sys.argv[1])
    uvicorn.run(
        StandIn(f"http://127.0.0.1:{port}"),
        host="127.0.0.1",
        port=port,
        lifespan="off",
        access_log=False,
        log_level="warning",
        backlog=4096,
        timeout_keep_alive=60,
    )

"""Serve a model's recorded answers from loopback, and run a command against them.

python -m tests.understanding.model.recorded ANSWERS [--missing FILE] -- trip eval CUSTOMERS

ANSWERS has one {"prompt": ..., "answer": ...} a line. A prompt is matched by its message and by
what was asked. One with no answer gets an empty one, and is added to FILE for a model to answer.
"""

import argparse
import asyncio
import json
import os
import sys
from pathlib import Path

from tests.support.model_servers import ModelServer, model_server


def key(prompt):
    known = prompt.get("known", {})
    # A correction of the date or the party means something else beside other values.
    held = [known.get(name) for name in ("start_date", "adults", "children")]
    # So does a question beside other cards, once a customer is shopping.
    shopping = prompt.get("asked") in (["request"], ["accept_offer"]) and prompt.get("faq")
    seen = [list(prompt.get(name, ())) for name in ("cards", "focus")] if shopping else None
    return json.dumps([prompt["message"], prompt.get("asked"), prompt.get("situation"), held, seen])


class Recorded(ModelServer):
    def __init__(self, path):
        super().__init__()
        rows = map(json.loads, path.read_text("utf-8").splitlines())
        self.answers = {key(row["prompt"]): row["answer"] for row in rows}
        self.missing = {}

    async def handle(self, request):
        prompt = json.loads((await request.json())["messages"][-1]["content"])
        if key(prompt) not in self.answers:
            self.missing.setdefault(key(prompt), prompt)
        self.text = json.dumps(self.answers.get(key(prompt), {}))
        return await super().handle(request)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--missing", type=Path)
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_intermixed_args()
    async with model_server(Recorded(arguments.answers)) as server:
        model = {"TRIP_MODEL": "openai/recorded", "TRIP_MODEL_API_BASE": server.url}
        environ = os.environ | model | {"OPENAI_API_KEY": "none"}
        status = await (
            await asyncio.create_subprocess_exec(*arguments.command, env=environ)
        ).wait()
    print(f"{len(server.missing)} prompts had no recorded answer", file=sys.stderr)
    if arguments.missing:
        with arguments.missing.open("a", encoding="utf-8") as file:
            file.writelines(
                json.dumps(p, ensure_ascii=False) + "\n" for p in server.missing.values()
            )
    return status


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))

"""An open store, commits to give it, and ways to break its database."""

import asyncio
import json
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

from sqlalchemy import text

from orchestrator.store.conversations import Store, row_of
from orchestrator.store.database import Database
from orchestrator.store.records import Commit, Record
from states.conversation import Conversation
from states.handoff import Line


def prepared(url, environment="test"):
    database = Database(url)
    database.prepare(environment)
    return closing(database)


@asynccontextmanager
async def open_store(url, on_change=lambda _: None):
    with prepared(url) as database:
        store = Store(database)
        async with store.opened(on_change):
            yield store


async def add_conversations(store, *ids):
    await asyncio.gather(*(store.create(Record(Conversation(id)), 0) for id in ids))


def commit_of(id, version=1, frame="{}"):
    """A commit that adds message number `version`."""
    record = Record(Conversation(id), version=version, last_offset=version)
    return Commit(
        row_of(record, 0) | {"key": id, "read": version - 1},
        messages=[{"conversation_id": id, "position": version, "input": None, "frame": frame}],
    )


def sql(database, statement, **values):
    """Run a statement behind the runner's back."""
    with database.engine.begin() as connection:
        result = connection.execute(text(statement), values)
        return [tuple(row) for row in result] if result.returns_rows else None


def transcript(database, id="c1"):
    rows = sql(
        database, "SELECT frame FROM message WHERE conversation_id = :id ORDER BY position", id=id
    )
    return [json.loads(frame) for (frame,) in rows]


async def read_out(chat):
    """The frames that a chat has yet to read, once all turns are over. This ends the chat."""
    await chat.core.runner.settle()
    chat.feed.close()
    return [json.loads(frame.text) async for frames in chat._batches for frame in frames]


@asynccontextmanager
async def held(core, method):
    """Keep the specialist's results from the runner until the block ends. Yields the results."""
    specialist, results, released = core.specialists[Line.FIRST], [], asyncio.Event()
    call = getattr(specialist, method)

    async def slow(*arguments, **named):
        results.append(await call(*arguments, **named))
        await released.wait()
        return results[-1]

    setattr(specialist, method, slow)
    try:
        yield results
    finally:
        delattr(specialist, method)
        released.set()


class Proxy:
    """Stands before PostgreSQL. Once `silent`, it passes on neither bytes nor hang-ups."""

    def __init__(self, url):
        self._target = url
        self.silent = False
        self._lines = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        self.url = self._target.replace(f":{urlsplit(self._target).port}/", f":{port}/")
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for line in self._lines:
            line.close()

    async def _connect(self, reader, writer):
        back, forth = await asyncio.open_connection("127.0.0.1", urlsplit(self._target).port)
        self._lines += [writer, forth]
        await asyncio.gather(self._copy(reader, forth), self._copy(back, writer))

    async def _copy(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                if not self.silent:
                    writer.write(data)
        if not self.silent:
            writer.close()


def prepare_with_the_others(url, barrier):
    """For a child process: migrate at the same instant as its siblings."""
    barrier.wait()
    with prepared(url) as database:
        return sql(database, "SELECT * FROM alembic_version")

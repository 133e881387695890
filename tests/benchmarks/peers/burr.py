"""Apache Burr, with its `AsyncSQLitePersister` and no tracker.

As documented, it is Burr's chatbot: one action takes the input, another gets the reply, both append
to `chat_history`, and the persister saves the whole state after each.

At its best it has one action and WAL. The transcript is in a table, so the state stays small, and
the reply's row shares the persister's commit.

In both, a conversation's application is built once and stays in memory, as in Burr's example
servers and like Trip's record, so a turn reads nothing. All conversations share one connection,
where a commit also flushes the rows that others have queued: much like Trip's group commit, but
with a thread hop for each statement.
"""

from contextlib import asynccontextmanager, nullcontext

from burr.core import ApplicationBuilder, State, action
from burr.integrations.persisters.b_aiosqlite import AsyncSQLitePersister

from tests.benchmarks.peers.shell import CUSTOMER, FIRST_SEQUENCE, Transcript, serve

PARTITION = "webchat"


@action(reads=[], writes=["prompt", "chat_history"])
async def listen(state: State, text: str) -> State:
    return state.update(prompt=text).append(chat_history={"role": "user", "content": text})


@action(reads=["prompt", "sequence"], writes=["reply", "sequence", "chat_history"])
async def answer(state: State, chat) -> State:
    reply = await chat.forward(state["sequence"], state["prompt"])
    state = state.update(reply=reply, sequence=state["sequence"] + 1)
    return state.append(chat_history={"role": "assistant", "content": reply})


@action(reads=["sequence"], writes=["reply", "sequence"])
async def relay(state: State, text: str, chat, table) -> State:
    sequence = state["sequence"]
    await table.add_input(chat.key, sequence, text)
    reply = await chat.forward(sequence, text)
    await table.add_reply(chat.key, sequence, reply)
    return state.update(reply=reply, sequence=sequence + 1)


class Documented:
    def __init__(self, persister):
        self.persister = persister

    def graph(self, chat):
        return (
            ApplicationBuilder()
            .with_actions(listen=listen, answer=answer.bind(chat=chat))
            .with_transitions(("listen", "answer"), ("answer", "listen"))
            .with_entrypoint("listen")
        )

    async def start(self, chat):
        chat.application = await (
            self.graph(chat)
            .with_state(sequence=FIRST_SEQUENCE, **CUSTOMER)
            .with_identifiers(app_id=chat.key, partition_key=PARTITION)
            .with_state_persister(self.persister)
            .abuild()
        )

    async def turn(self, chat, text):
        *_, state = await chat.application.arun(halt_after=["answer"], inputs={"text": text})
        return state["reply"]

    async def transcript(self, key):
        saved = await self.persister.load(PARTITION, key)
        return [entry["content"] for entry in saved["state"]["chat_history"]]

    def connection(self):
        return nullcontext(self.persister.connection)


class Best(Documented):
    def __init__(self, persister):
        super().__init__(persister)
        self.table = Transcript(persister.connection)

    def graph(self, chat):
        return (
            ApplicationBuilder()
            .with_actions(relay=relay.bind(chat=chat, table=self.table))
            .with_transitions(("relay", "relay"))
            .with_entrypoint("relay")
        )

    async def turn(self, chat, text):
        *_, state = await chat.application.astep(inputs={"text": text})
        return state["reply"]

    async def transcript(self, key):
        return await self.table.read(key)


@asynccontextmanager
async def open_peer(best, path):
    async with AsyncSQLitePersister.from_values(path) as persister:
        await persister.initialize()
        peer = (Best if best else Documented)(persister)
        if best:
            await peer.table.create()
        yield peer


if __name__ == "__main__":
    serve(open_peer)

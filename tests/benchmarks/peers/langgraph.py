"""LangGraph, with its `AsyncSqliteSaver` (which turns WAL on itself) and no LangSmith tracing.

As documented, it is LangGraph's chatbot: one node over `MessagesState`. It needs
`durability="sync"`, or the input might not be on disk when the call leaves.

At its best it has one node and `durability="exit"`, so a turn writes one checkpoint. The transcript
is in a table, so the state stays small, and the reply's row shares the checkpoint's commit.

Unlike Trip, it reads the state back from the database on every turn, and keeps every checkpoint.
The saver commits each write alone, under a lock; the table's rows do not wait for that lock.
"""

from contextlib import asynccontextmanager, nullcontext
from typing import TypedDict

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from tests.benchmarks.peers.shell import CUSTOMER, FIRST_SEQUENCE, Transcript, serve


def thread(key):
    return {"configurable": {"thread_id": key}}


class Documented:
    class State(MessagesState):
        customer: dict
        sequence: int

    def __init__(self, saver):
        self.saver = saver
        graph = StateGraph(self.State).add_node("relay", self.relay).add_edge(START, "relay")
        self.graph = graph.compile(checkpointer=saver)

    async def start(self, chat):
        state = {"customer": CUSTOMER, "sequence": FIRST_SEQUENCE}
        await self.graph.aupdate_state(thread(chat.key), state, as_node="relay")

    async def relay(self, state, runtime):
        reply = await runtime.context.forward(state["sequence"], state["messages"][-1].content)
        return {"messages": [AIMessage(reply)], "sequence": state["sequence"] + 1}

    async def turn(self, chat, text):
        state = await self.graph.ainvoke(
            {"messages": [HumanMessage(text)]}, thread(chat.key), context=chat, durability="sync"
        )
        return state["messages"][-1].content

    async def transcript(self, key):
        saved = await self.graph.aget_state(thread(key))
        return [message.content for message in saved.values["messages"]]

    def connection(self):
        return nullcontext(self.saver.conn)


class Best(Documented):
    class State(TypedDict):
        customer: dict
        sequence: int
        text: str

    def __init__(self, saver):
        super().__init__(saver)
        self.table = Transcript(saver.conn)

    async def relay(self, state, runtime):
        chat, sequence = runtime.context, state["sequence"]
        await self.table.add_input(chat.key, sequence, state["text"])
        reply = await chat.forward(sequence, state["text"])
        await self.table.add_reply(chat.key, sequence, reply)
        return {"text": reply, "sequence": sequence + 1}

    async def turn(self, chat, text):
        config = thread(chat.key)
        state = await self.graph.ainvoke({"text": text}, config, context=chat, durability="exit")
        return state["text"]

    async def transcript(self, key):
        return await self.table.read(key)


@asynccontextmanager
async def open_peer(best, path):
    async with AsyncSqliteSaver.from_conn_string(path) as saver:
        await saver.setup()
        peer = (Best if best else Documented)(saver)
        if best:
            await peer.table.create()
        yield peer


if __name__ == "__main__":
    serve(open_peer)

"""Google ADK, relaying from the root agent's `before_agent_callback`, so no model is called.

Sessions are in `SqliteSessionService`, which ADK's own servers pick for an sqlite:// address. It
costs less CPU here than `DatabaseSessionService`. The runner stores the input as an event before
the callback runs, and then the reply with the state's change. No telemetry is exported.

As documented, it has ADK's defaults, so each turn reads all of the session's events.

At its best it has WAL and `num_recent_events=0`; its events are already a table beside its state.
One connection stays open, or SQLite would fold the WAL into the database at every quiet moment.

Unlike Trip, it reads the session back on every turn, opens a connection for each read or write, and
commits each event alone.
"""

from contextlib import asynccontextmanager
from contextvars import ContextVar

from google.adk.agents import Agent, RunConfig
from google.adk.runners import Runner
from google.adk.sessions.base_session_service import GetSessionConfig
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.genai import types

from tests.benchmarks.peers.shell import CUSTOMER, FIRST_SEQUENCE, serve

APP = "trip"
current_chat = ContextVar("current_chat")


def content(role, text):
    return types.Content(role=role, parts=[types.Part(text=text)])


async def relay(callback_context):
    sequence = callback_context.state["sequence"]
    text = callback_context.user_content.parts[0].text
    reply = await current_chat.get().forward(sequence, text)
    callback_context.state["sequence"] = sequence + 1
    return content("model", reply)


class Adk:
    def __init__(self, sessions, config):
        # The callback always answers, so this model is never reached.
        agent = Agent(name="root_agent", model="gemini-2.5-flash", before_agent_callback=relay)
        self.runner = Runner(app_name=APP, agent=agent, session_service=sessions)
        self.sessions, self.config = sessions, config

    async def start(self, chat):
        current_chat.set(chat)
        state = {"sequence": FIRST_SEQUENCE, **CUSTOMER}
        await self.sessions.create_session(
            app_name=APP, user_id=chat.key, session_id=chat.key, state=state
        )

    async def turn(self, chat, text):
        events = self.runner.run_async(
            user_id=chat.key,
            session_id=chat.key,
            new_message=content("user", text),
            run_config=self.config,
        )
        (reply,) = [event.content.parts[0].text async for event in events if event.content]
        return reply

    async def transcript(self, key):
        session = await self.sessions.get_session(app_name=APP, user_id=key, session_id=key)
        return [event.content.parts[0].text for event in session.events if event.content]

    def connection(self):
        return self.sessions._get_db_connection()


@asynccontextmanager
async def open_peer(best, path):
    no_history = RunConfig(get_session_config=GetSessionConfig(num_recent_events=0))
    peer = Adk(SqliteSessionService(path), no_history if best else None)
    async with peer.connection() as connection:
        if best:
            await connection.executescript("PRAGMA journal_mode=WAL; SELECT 1 FROM sessions")
        yield peer


if __name__ == "__main__":
    serve(open_peer)

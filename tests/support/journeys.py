"""A customer's inputs for each moment, and what the database says afterwards."""

import json
from functools import cache

from orchestrator.catalog.sources import CatalogSettings, open_accounts, open_catalog
from orchestrator.shopping.shop import Shop
from orchestrator.wording import phrase
from states.events import Action, ButtonPressed, CustomerWrote, Login
from tests.support.core import M1_DIALOGUE, environ_for
from tests.support.store import sql, transcript

PERSON = ButtonPressed(Action.PERSON)
YES = ButtonPressed(Action.ACCEPT)
NOTHING_BOOKED = ButtonPressed(Action.ANSWER, "none_booked")
TRAVELLER = Login("u1", "Bia Lima", "bia@example.com")
AGENT = Login("u2", "Caio Reis", "caio@example.com", ("ROLE_AFFILIATED_PARENT",))
PHONE = CustomerWrote("11 98888-7777")
# The simulated specialist makes the Case after the second.
RELAYED = ("Prefiro de manhã", "Pode pedir a cotação")

MAY_NOT_HAVE_ARRIVED = phrase("may_not_have_arrived")
OUR_FAULT = phrase("our_fault")
LOST_TRACK = phrase("lost_track")

# The login, and the inputs up to the hand-off.
JOURNEYS = {
    "M1": (None, tuple(map(CustomerWrote, M1_DIALOGUE))),
    "M2": (TRAVELLER, (CustomerWrote("Quero falar com um atendente"), PHONE)),
    "M3": (
        TRAVELLER,
        (
            CustomerWrote("Passeios em Lisboa dia 10/05, 2 adultos"),
            ButtonPressed(Action.ADD, "LIS-01"),
            ButtonPressed(Action.DONE),
            YES,
            PHONE,
            NOTHING_BOOKED,
        ),
    ),
    "M4": (
        AGENT,
        (
            CustomerWrote("Passeios em Lisboa dia 10/05, 2 adultos"),
            ButtonPressed(Action.ADD, "LIS-01"),
            ButtonPressed(Action.DONE),
            CustomerWrote("Iate em Lisboa"),
            ButtonPressed(Action.ADD, "LIS-10"),
            YES,
            CustomerWrote("11 98888-7777, empresa Rota Azul, CNPJ 11.222.333/0001-81"),
            NOTHING_BOOKED,
        ),
    ),
}


class _KeptOpen:
    def __init__(self, source, remote):
        self._source, self.remote = source, remote

    def __getattr__(self, name):
        return getattr(self._source, name)

    async def aclose(self):
        pass


@cache
def sample_site(remote=False):
    """For `Parts.site`, read once. If `remote`, the runner takes each use for an outside call."""
    settings = CatalogSettings.load(environ_for("."))
    shop = Shop(_KeptOpen(open_catalog(settings), remote))
    return shop, _KeptOpen(open_accounts(settings), remote)


async def hand_off(chat):
    """The shortest way into the relay, for a chat logged in as `TRAVELLER`."""
    await chat.send(PERSON)
    frames = await chat.send(PHONE)
    assert frames[-1]["state"] == "relaying"


def said(frames, author="trip"):
    return " ".join(f["text"] for f in frames if f["type"] == "message" and f["author"] == author)


def stored_words(core, id="c1", author="trip"):
    return said(transcript(core.database, id), author)


def leads_of(core, id="c1"):
    """Each lead's outcome and Case."""
    query = "SELECT outcome, payload FROM lead WHERE conversation_id = :id ORDER BY created_at"
    return [(o, json.loads(p)["records"][0]) for o, p in sql(core.database, query, id=id)]


def outcomes_of(core, id="c1"):
    return [outcome for outcome, _ in leads_of(core, id)]


def forwarded(simulator):
    """Every customer text that was sent to the specialist, taken or not."""
    sent = [call.body["message"] for call in simulator.calls if call.kind == "message"]
    return [message["text"] for message in sent if message["sequenceId"] > 1]


def end_reasons(simulator):
    return [session.end_reason for session in simulator.sessions.values()]

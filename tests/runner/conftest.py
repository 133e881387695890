import pytest

from tests.support.core import chat_with, environ_for, running_core, simulated_org
from tests.support.journeys import TRAVELLER, hand_off, sample_site
from tests.support.postgres import BOTH_DATABASES, new_database


@pytest.fixture
async def org():
    async with simulated_org() as org:
        yield org


@pytest.fixture
def simulator(org):
    return org[0]


@pytest.fixture(params=BOTH_DATABASES)
def environ(request, org, tmp_path):
    return environ_for(tmp_path, TRIP_DATABASE_URL=new_database(request.param, tmp_path), **org[1])


@pytest.fixture
def start(environ):
    """`async with start() as core`. Leaving it is a crash."""
    return lambda more={}, **parts: running_core(environ | more, site=sample_site(), **parts)


@pytest.fixture
async def core(start):
    async with start() as core:
        yield core


@pytest.fixture
async def relay(core):
    """A chat with the specialist."""
    async with chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
        yield chat

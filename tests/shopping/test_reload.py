import asyncio
import json
import logging
import os

import pytest

from orchestrator import operations
from orchestrator.app import Parts, assemble
from orchestrator.catalog.sources import CatalogSettings
from orchestrator.clock import ManualClock
from orchestrator.shopping.shop import open_shop
from states.products import Query
from tests.support.core import START, chat_with, environ_for

HEADER = "id;nome;destino;preço\n"
BOAT = "1;Passeio de escuna;Paraty;{}\n"
FAQ = "Pergunta;Resposta\nVocês aceitam Pix?;{}\n"


@pytest.fixture
def catalog(tmp_path):
    (path := tmp_path / "catalog.csv").write_text(HEADER + BOAT.format(100))
    return path


@pytest.fixture
def faq(tmp_path):
    (path := tmp_path / "faq.csv").write_text(FAQ.format("Ainda não."))
    return path


@pytest.fixture
def environ(tmp_path, catalog, faq):
    return environ_for(tmp_path, TRIP_CATALOG=str(catalog), TRIP_FAQ=str(faq))


@pytest.fixture
def shop(environ):
    return open_shop(CatalogSettings.load(environ))


async def settle(shop):
    """A change is seen on one look, and read on the next."""
    for _ in range(3):
        await shop.reload()


async def prices(shop):
    return [product.price for product in (await shop.catalog.search(Query())).fits]


def answers(shop):
    return [entry.answer for entry in shop.faq.entries]


def errors(caplog):
    return [record.cause for record in caplog.records if record.levelno == logging.ERROR]


async def test_only_the_file_that_changed_is_read_again(shop, catalog, faq):
    first_faq = shop.faq
    catalog.write_text(HEADER + BOAT.format(1200))
    await settle(shop)
    assert (await prices(shop), shop.faq) == ([1200], first_faq)
    second_catalog = shop.catalog
    faq.write_text(FAQ.format("Sim."))
    await settle(shop)
    assert (answers(shop), shop.catalog) == (["Sim."], second_catalog)


async def test_a_file_that_is_swapped_in_with_the_same_size_and_date_is_noticed(shop, catalog):
    before, new = catalog.stat(), catalog.with_name("new.csv")
    new.write_text(HEADER + BOAT.format(200))
    os.utime(new, ns=(before.st_atime_ns, before.st_mtime_ns))
    new.replace(catalog)
    await settle(shop)
    assert await prices(shop) == [200]


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"nome;valor\nEscuna;5\n"])
async def test_a_bad_file_keeps_the_old_data_and_is_logged_once(
    shop, catalog, faq, caplog, content
):
    catalog.write_bytes(content)
    faq.write_bytes(content)
    await settle(shop)
    assert (await prices(shop), answers(shop)) == ([100], ["Ainda não."])
    assert [cause.partition(":")[0] for cause in errors(caplog)] == ["TRIP_CATALOG", "TRIP_FAQ"]


async def test_a_deleted_file_keeps_the_old_data_until_it_is_back(shop, catalog, faq, caplog):
    catalog.unlink()
    faq.write_text(FAQ.format("Sim."))
    await settle(shop)
    assert (await prices(shop), answers(shop)) == ([100], ["Sim."])
    assert ["No such file" in cause for cause in errors(caplog)] == [True]
    catalog.write_text(HEADER + BOAT.format(1200))
    await settle(shop)
    assert await prices(shop) == [1200]


async def test_a_file_that_is_still_growing_is_not_read(shop, catalog):
    for price in ("1", "12", "1200"):
        catalog.write_text(HEADER + BOAT.format(price).strip())
        await shop.reload()
        assert await prices(shop) == [100]
    await shop.reload()
    assert await prices(shop) == [1200]


async def test_a_file_that_grows_while_it_is_read_is_not_kept(shop, catalog):
    stalled = HEADER + "2;;Paraty;5\n" + BOAT.format(12).strip()

    def resume_the_upload(record):
        """The bad row is logged during the reading."""
        catalog.write_text(stalled + "00\n")
        logger.removeFilter(resume_the_upload)

    catalog.write_text(stalled)
    logger = logging.getLogger("orchestrator.catalog.sources")
    logger.addFilter(resume_the_upload)
    await shop.reload()
    await shop.reload()
    assert await prices(shop) == [100]
    await settle(shop)
    assert await prices(shop) == [1200]


async def test_a_running_app_sells_and_answers_from_the_new_files(
    environ, catalog, faq, monkeypatch
):
    async def reply(text):
        return json.dumps(await chat.say(text), ensure_ascii=False)

    monkeypatch.setattr(operations, "RELOAD_SECONDS", 0.01)
    core = assemble(environ, Parts(clock=ManualClock(START)))
    async with operations.serving(core), chat_with(core) as chat:
        assert "R$ 100,00" in await reply("passeio de escuna em Paraty")
        assert "Ainda não." in await reply("aceitam pix?")
        shop = core.performer.shop
        catalog.write_text(HEADER + BOAT.format(1200) + "2;Passeio de caiaque;Mamanguá;80\n")
        faq.write_text(FAQ.format("Sim, com desconto."))
        while len(await prices(shop)) < 2 or answers(shop) == ["Ainda não."]:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        assert "R$ 1.200,00" in await reply("quanto custa o passeio de escuna?")
        assert "Sim, com desconto." in await reply("aceitam pix?")
        assert "Passeio de caiaque" in await reply("o que tem em mamanguá?")

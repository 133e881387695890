import csv
import io
import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from orchestrator.clock import LOCAL_ZONE, Clock
from orchestrator.leads.book import LeadBook, LeadFilter
from orchestrator.store.database import Database
from tests.support.core import M1_DIALOGUE, chat_with, environ_for, running_core, simulated_org
from tests.support.operator import lead_row, store_leads
from tests.support.postgres import BOTH_DATABASES, new_database

EARLIER = datetime.now(UTC) - timedelta(hours=2)


@pytest.fixture(params=BOTH_DATABASES)
def url(request, tmp_path):
    return new_database(request.param, tmp_path)


@pytest.fixture
def sqlite(tmp_path):
    return new_database("sqlite", tmp_path)


def listed(ran):
    return [line.split(":")[0] for line in ran.out.splitlines() if ":0000abcd" in line]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff")), delimiter=";"))


async def test_a_lead_left_collecting_reads_as_abandoned(trip, url):
    rows = [lead_row("typing", "collecting"), lead_row("left", "collecting", EARLIER)]
    environ = store_leads(url, [*rows, lead_row("done", "case_criado", EARLIER)])
    assert listed(await trip(environ, "leads")) == ["typing", "left", "done"]
    assert listed(await trip(environ, "leads", "--outcome", "ABANDONED")) == ["left"]
    assert listed(await trip(environ, "leads", "list", "--outcome", "collecting")) == ["typing"]
    assert listed(await trip(environ, "leads", "--unrecovered", "list")) == ["typing", "left"]
    none = await trip(environ, "leads", "--outcome", "falhou")
    assert none.out == "No lead matches. Stored: 1 abandoned, 1 case_criado, 1 collecting\n"


async def test_days_are_those_of_sao_paulo_and_both_ends_count(trip, sqlite):
    midnight = datetime(2026, 3, 2, tzinfo=LOCAL_ZONE)
    moments = {"before": -1, "first": 0, "last": 86_399, "after": 86_400}
    rows = [lead_row(id, at=midnight + timedelta(seconds=s)) for id, s in moments.items()]
    ran = await trip(store_leads(sqlite, rows), "leads", "--since=02/03/2026", "--until=2026-03-02")
    assert listed(ran) == ["last", "first"]


def test_pages_and_the_stream_give_each_lead_once_even_at_one_instant(url):
    store_leads(url, [lead_row(f"c{n:03}", at=EARLIER) for n in range(520)])
    with closing(Database(url)) as database:
        book = LeadBook(database, Clock(), timedelta(minutes=30))
        paged = [lead.key for start in (0, 200, 400) for lead in book.page(limit=200, offset=start)]
        assert paged == [lead.key for lead in book.each()]
        assert len(set(paged)) == book.count(LeadFilter(outcomes=("failed",))) == 520


async def test_a_real_handoff_is_shown_beside_its_running_server(trip, tmp_path):
    async with simulated_org() as (simulator, org):
        simulator.script("message", "Case aberto.\nSessionEnded:case_criado")
        environ = environ_for(tmp_path) | org
        async with running_core(environ) as core, chat_with(core, "k7mq") as chat:
            await chat.say(*M1_DIALOGUE)
            ran = await trip(environ, "leads", "show", "Referência:", "K7MQ")
    assert "Result: COMPLETED, case_criado" in ran.out
    assert "SuppliedPhone: 5511999990000" in ran.out


@pytest.mark.parametrize("words", [("show", "k7mq"), ("--reference", "k7mq")])
async def test_a_whatsapp_reference_is_found_without_a_lead(trip, tmp_path, words):
    environ = environ_for(tmp_path)
    async with running_core(environ) as core, chat_with(core, "k7mq") as chat:
        await chat.say(M1_DIALOGUE[0], "quero falar com um atendente")
    ran = await trip(environ, "leads", *words)
    assert "State: fallback_whatsapp" in ran.out
    assert "balão na Capadócia" in ran.out
    assert (await trip(environ, "leads", "show", "other")).code == 1


async def test_a_missing_database_is_refused_and_not_created(trip, tmp_path):
    (tmp_path / "trip-demo-8000.db").touch()
    ran = await trip({}, "leads")
    assert ran.code == 2
    assert "there is no trip.db" in ran.err
    assert "TRIP_DATABASE_URL=sqlite:///trip-demo-8000.db" in ran.err
    assert not (tmp_path / "trip.db").exists()


async def test_another_environments_database_is_refused(trip, sqlite):
    ran = await trip(store_leads(sqlite, [lead_row("a")]) | {"TRIP_ENVIRONMENT": "qa"}, "leads")
    assert (ran.code, ran.out) == (2, "")
    assert "belongs to 'production'" in ran.err


@pytest.mark.parametrize("words", [[], ["show", "a"], ["export"], ["export", "--format=json"]])
async def test_a_customers_text_cannot_drive_the_terminal(trip, sqlite, words):
    name = "[b]A\x1b[2J\x9b1m\rna\x07"
    ran = await trip(store_leads(sqlite, [lead_row("a", name=name)]), "leads", *words)
    assert "[b]A" in ran.out
    assert not set(ran.out.replace("\r\n", "")) & set("\x1b\x9b\r\x07")


async def test_a_damaged_lead_hides_no_other(trip, sqlite):
    environ = store_leads(sqlite, [lead_row("bad") | {"envelope": "{"}, lead_row("good")])
    assert listed(await trip(environ, "leads")) == ["good", "bad"]
    rows = rows_of((await trip(environ, "leads", "export")).out)
    assert [row["Nome"] for row in rows] == ["Ana Souza", ""]


async def test_the_csv_is_what_brazilian_excel_expects(trip, sqlite, tmp_path):
    late = datetime(2026, 3, 3, 1, 30, tzinfo=UTC)
    abroad = lead_row("2345e678", at=late, phone="351912345871", company='Sol; "Mar"\nLtda')
    await trip(store_leads(sqlite, [lead_row("a"), abroad]), "leads", "export", "leads.csv")
    content = (tmp_path / "leads.csv").read_bytes()
    assert content.startswith("\ufeffChave;Referência;".encode())
    assert (tmp_path / "leads.csv").stat().st_mode & 0o077 == 0
    first, second = rows_of(content.decode())
    assert (first["Telefone"], first["CNPJ"]) == ("(+55) 11 99999-0000", "11.222.333/0001-81")
    assert (first["Data da viagem"], first["Crianças"]) == ("10/05/2026", "0")
    assert (second["Telefone"], second["Empresa"]) == ("(+351) 912 345 871", 'Sol; "Mar" Ltda')
    assert (second["Criado em"], second["Referência"]) == ("02/03/2026 22:30", "'2345e678")


async def test_no_cell_becomes_a_formula_or_a_number(trip, sqlite):
    texts = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "\t=1", " \r=1", "\u200b=1", "＝1", "007", "1/2"]
    rows = [lead_row(f"c{n}", name=text, company=text) for n, text in enumerate(texts)]
    exported = rows_of((await trip(store_leads(sqlite, rows), "leads", "export")).out)
    assert [row["Nome"][0] + row["Empresa"][0] for row in exported] == ["''"] * len(texts)


async def test_json_holds_the_case_and_the_result(trip, sqlite, tmp_path):
    environ = store_leads(sqlite, [lead_row("a", name="Ana\x9b"), lead_row("b", "sem_produto")])
    await trip(environ, "leads", "export", "leads.json", "--unrecovered")
    (lead,) = json.loads((tmp_path / "leads.json").read_bytes())
    assert (lead["case"]["Destino__c"], lead["result"]["status"]) == ("Capadócia", "FAILED")
    assert lead["envelope"]["slots"]["name"] == "Ana\x9b"


async def test_pushing_twice_makes_one_case(trip, url):
    async with simulated_org() as (simulator, org):
        environ = store_leads(url, [lead_row("a"), lead_row("b")]) | org
        first, second = [await trip(environ, "leads", "push", "a:0000abcd") for _ in range(2)]
        by_filter = await trip(environ, "leads", "push", "--outcome", "failed", "--dry-run")
    assert (first.code, second.code) == (0, 0)
    assert "created: Case 500SIM" in first.out
    assert "updated: Case 500SIM" in second.out
    assert by_filter.out.endswith("1 would be pushed, 1 skipped\n")
    assert list(simulator.cases.records) == ["a:0000abcd"]
    assert listed(await trip(environ, "leads", "--unrecovered")) == ["b"]


async def test_each_record_keeps_its_own_result_and_a_mended_map_applies(trip, sqlite, tmp_path):
    rows = [lead_row("agency"), lead_row("traveller", cnpj=None)]
    async with simulated_org() as (simulator, org):
        fields = simulator.cases.describe["fields"]
        next(field for field in fields if field["name"] == "CNPJ__c")["name"] = "Tax_Id__c"
        environ = store_leads(sqlite, rows) | org
        ran = await trip(environ, "leads", "push", "--unrecovered")
        assert (ran.code, list(simulator.cases.records)) == (1, ["traveller:0000abcd"])
        assert "Push error: HTTP 400" in (await trip(environ, "leads", "show", "agency")).out
        (tmp_path / "map.toml").write_text('[fields]\nCNPJ__c = "Tax_Id__c"')
        environ["AGENTFORCE_FIELD_MAP"] = "map.toml"
        assert (await trip(environ, "leads", "push", "--unrecovered")).out.endswith("\n1 created\n")
    assert simulator.cases.records["agency:0000abcd"]["Tax_Id__c"] == "11222333000181"
    assert "Push error" not in (await trip(environ, "leads", "show", "agency")).out


async def test_partners_and_live_customers_are_pushed_only_by_key_and_force(trip, sqlite):
    rows = [
        lead_row("partner", "whatsapp", whitelabel="https://partner.example"),
        lead_row("typing", "collecting"),
        lead_row("chatting", "relaying", EARLIER),
        lead_row("left", "collecting", EARLIER),
        lead_row("done", "case_criado"),
    ]
    async with simulated_org() as (simulator, org):
        environ = store_leads(sqlite, rows) | org
        for words in ([], ["--force", "--unrecovered"], ["left", "nobody"]):
            assert (await trip(environ, "leads", "push", *words)).code == 2
        assert (await trip(environ, "leads", "push", "partner", "typing")).code == 1
        assert not simulator.calls
        assert (await trip(environ, "leads", "push", "--since", "2020-01-01")).code == 0
        assert list(simulator.cases.records) == ["left:0000abcd"]
        assert (await trip(environ, "leads", "push", "partner", "--force")).code == 0
    assert "partner:0000abcd" in simulator.cases.records

import json

import pytest

from orchestrator.catalog.faq_file import LONGEST_ANSWER, MOST_ENTRIES, Entry, read_faq
from orchestrator.catalog.tables import BadFile
from tests.support.catalog_files import causes, workbook

ENTRY = Entry("Como pago?", "Pix.\n\nOu cartão.", ("Aceita Pix?", "formas de pagamento"), "pt")
CSV = (
    "Pergunta;Resposta;Outras formas de perguntar;Idioma\r\n"
    'Como pago?;"Pix. \r\n\r\nOu cartão.";Aceita Pix? formas de pagamento;Português\r\n'
)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "faq.csv").write_bytes(text.encode(encoding))
        return read_faq(tmp_path / "faq.csv")

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_an_answer_keeps_its_line_breaks(read, encoding):
    assert read("Dúvidas frequentes\n\n" + CSV, encoding).entries == [ENTRY]


def test_json_and_workbooks_read_the_same(read, tmp_path):
    cells = {"question": ENTRY.question, "answer": "<p>Pix.</p><p>Ou cartão.</p>", "lang": "pt-BR"}
    assert read(json.dumps([cells | {"wordings": ENTRY.wordings}])).entries == [ENTRY]
    rows = [[*cells, "Variação 1", "Variação 2"], [*cells.values(), *ENTRY.wordings]]
    workbook({"FAQ": rows}).save(tmp_path / "faq.xlsx")
    assert read_faq(tmp_path / "faq.xlsx").entries == [ENTRY]


def test_a_link_in_an_answer_keeps_its_address(read):
    file = read("q;a\nOnde?;Veja <a href='https://a.test/m'>o mapa</a>.")
    assert file.entries[0].answer == "Veja o mapa (https://a.test/m)."


def test_bad_rows_are_reported_and_inactive_ones_left_out(read):
    file = read(
        "question,answer,language,active\nA?,Sim,,\na?,Não,,\nB?,,,\nC?,Oui,fr,\nD?,Velha,,no\n"
        f"E?,{'x' * (LONGEST_ANSWER + 1)},,\nA?,Yes,en,\n"
    )
    assert [entry.answer for entry in file.entries] == ["Sim", "Yes"]
    assert causes(file) == [
        "line 3: the question is already on line 2",
        "line 4: the answer is empty",
        "line 5: unknown language 'fr'",
        "line 7: the answer is over 3,000 characters",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pergunta;resposta (interna)\nA;B", "a column for: answer"),
        ("q;a\n" + "A;B\n" * (MOST_ENTRIES + 1), "over 5,000 questions"),
    ],
    ids=["internal", "long"],
)
def test_an_unusable_file_is_refused(read, text, cause):
    with pytest.raises(BadFile, match=cause):
        read(text)


def test_utf8_is_not_taken_for_another_encoding(read):
    question = "苟挂蹲斥苟挂蹲斥苟挂"
    assert read(CSV.replace("Como pago?", question)).entries[0].question == question

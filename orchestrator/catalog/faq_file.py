"""The shop's frequent questions, from a file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orchestrator.catalog.cells import cell_lines, cell_text
from orchestrator.catalog.layout import Layout, candidates, columns, plain_header
from orchestrator.catalog.markup import plain_lines
from orchestrator.catalog.switches import allows_sale
from orchestrator.catalog.tables import BadFile, Problem, Row, read_table
from orchestrator.text import fold

MOST_ENTRIES = 5_000
MOST_WORDINGS = 50
LONGEST_QUESTION = 300
LONGEST_ANSWER = 3_000

LAYOUT = Layout(
    headers={
        "wordings": (
            "((other|alternative|alternate|alt|similar) (wordings?|questions?|phrasings?)|wordings?"
            "|phrasings?|variations?|variants?|alternatives?|aliases|synonyms|also asked( as)?"
            "|outras? (formas?|maneiras?|perguntas?)( de perguntar)?|variac(ao|oes)( da pergunta)?"
            "|variantes?|perguntas? (alternativas?|parecidas?|similar(es)?|semelhantes?)"
            r"|alternativas?|sinonimos)( ?\d+)?|(pergunta|question) ?[2-9]",
        ),
        "question": (
            "questions?|perguntas?|pregunta",
            "(pergunta|duvida)s? (frequentes?|do cliente|principal)|duvidas?|questao|q|p|faq"
            "|(customer|main|faq) question",
            "(pergunta|duvida|question)s? .*|.* (pergunta|duvida|question)s?|perg",
            "titulo|title",
            "assunto|tema|topico|topic|subject",
        ),
        "answer": (
            "answers?|respostas?|respuesta",
            "resposta (padrao|oficial|ao cliente)|reply|response|a|r|faq answer",
            "texto|conteudo|text|content|explicacao|orientacao|resp",
            "(nossa|our) (resposta|answer)|(resposta|answer) (completa|curta|final|text|pronta)",
        ),
        "language": ("language|lang|locale|idioma|lingua",),
        "active": ("ativ[oa]|active|publicad[oa]|published|status",),
    },
    required=(("question",), ("answer",)),
    plain=lambda header: "" if "intern" in fold(header) else plain_header(header),
    lenient={"wordings"},
)
_LANGUAGES = {
    "pt": "pt|por|br|portugues|portuguese",
    "en": "en|eng|ingles|english",
    "es": "es|esp|spa|espanhol|espanol|spanish|castellano",
}


@dataclass(frozen=True, slots=True)
class Entry:
    question: str
    answer: str  # with its line breaks
    wordings: tuple[str, ...] = ()  # other ways to ask it
    language: str = ""  # "pt", "en" or "es"; empty when the file does not say


@dataclass(frozen=True, slots=True)
class FaqFile:
    entries: list[Entry]
    problems: list[Problem]


def read_faq(path: Path) -> FaqFile:
    """Raise BadFile when nothing in the file can be trusted."""
    table = read_table(path, LAYOUT)
    if len(table.rows) > MOST_ENTRIES:
        raise BadFile(f"the file has over {MOST_ENTRIES:,} questions")
    first: dict[tuple[str, str], tuple[int, Entry]] = {}
    for number, row in table.rows:
        try:
            entry = parse_entry(row)
        except ValueError as error:
            table.report(number, error)
            continue
        if entry:
            key = fold(entry.question), entry.language
            earlier, kept = first.setdefault(key, (number, entry))
            if kept != entry:
                table.report(number, f"the question is already on {table.unit} {earlier}")
    return FaqFile([entry for _, entry in first.values()], sorted(table.problems))


def parse_entry(row: Row) -> Entry | None:
    """None when the row is switched off. Raise ValueError with the cause."""
    headers = columns(LAYOUT, tuple(row))
    cells = {name: row[header] for name, header in headers.items()}
    if not allows_sale("active", headers.get("active", ""), cell_text(cells.get("active"))):
        return None
    question = _bounded("question", cell_text(cells.get("question")), LONGEST_QUESTION)
    answer = _bounded("answer", plain_lines(cell_lines(cells.get("answer"))), LONGEST_ANSWER)
    wordings = dict.fromkeys(
        _bounded("wording", wording, LONGEST_QUESTION)
        for header in candidates(LAYOUT, tuple(row)).get("wordings", ())
        for wording in _wordings(row[header])
        if wording.strip("-–—") and wording != question
    )
    if len(wordings) > MOST_WORDINGS:
        raise ValueError(f"there are over {MOST_WORDINGS} other wordings")
    return Entry(question, answer, tuple(wordings), _language(cell_text(cells.get("language"))))


def _bounded(name: str, text: str, longest: int) -> str:
    if not text:
        raise ValueError(f"the {name} is empty")
    if len(text) > longest:
        raise ValueError(f"the {name} is over {longest:,} characters")
    return text


def _wordings(value: Any) -> list[str]:
    if isinstance(value, list):
        return [cell_text(item) for item in value]
    return [part.strip(" ,/") for part in re.split(r"[\n;|]| / |(?<=\?)", cell_lines(value))]


def _language(text: str) -> str:
    if not text.strip("-–—"):
        return ""
    for code, names in _LANGUAGES.items():
        if re.match(rf"({names})(?![a-z])", fold(text)):
            return code
    raise ValueError(f"unknown language {text!r}; write pt, en or es")

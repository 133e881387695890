import html
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from orchestrator.specialists.chatwoot.markup import literal

MARKDOWN = MarkdownIt("js-default", {"breaks": True})
PIECES = [*"\\`*_[]()<>!#~^&;:|-+=.{}% \n\t1aé", "://", "&amp;", "```", "---", "    ", "1.", "{{"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
@example("![x](https://example.com/x.png)")
@example("[@Bia](mention://user/1/Bia)")
@example("{{ contact.email }} {% if true %}x{% endif %}")
@example("a | b\n--- | ---\nc | d")
def test_any_text_renders_as_itself(text):
    escaped = literal(text)
    shown = re.sub(r"</?p>|<br ?/?>", "", MARKDOWN.render(escaped))
    assert "<" not in shown
    assert html.unescape(shown).split() == text.split()
    assert not re.search(r"\{\{|\{%|mention://", escaped)


@pytest.mark.parametrize(
    "text", ["Olá! Somos 2 (e 1 bebê), 10% a mais.", "ana_s@x.com.br, 11 99999-0000", "1.500 & tal"]
)
def test_ordinary_text_is_left_alone(text):
    assert literal(text) == text

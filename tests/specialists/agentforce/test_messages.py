import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.demo.agentforce.records import inform
from orchestrator.specialists.agentforce.messages import read_answer
from states.handoff import Answer, Status


def read(*messages):
    return read_answer({"messages": [inform(m) if isinstance(m, str) else m for m in messages]})


@pytest.mark.parametrize(
    ("texts", "shown", "status", "outcome"),
    [
        (["Tchau", "SessionEnded"], ("Tchau",), Status.COMPLETED, "encerrado"),
        ([" \nSessionEnded:case_criado \n"], (), Status.COMPLETED, "case_criado"),
        (["A\nB\r\nSessionEnded:sem_produto"], ("A\nB",), Status.RETURN_TO_TRIAGE, "sem_produto"),
        (["SessionEnded:"], (), Status.COMPLETED, "encerrado"),
        (["SessionEnded:cliente desistiu"], (), Status.COMPLETED, "cliente desistiu"),
    ],
)
def test_the_marker_ends_the_relay_and_is_not_shown(texts, shown, status, outcome):
    assert read(*texts) == Answer(shown, status, outcome, session_closed=False)


@pytest.mark.parametrize(
    "text",
    [
        "SessionEnd",
        "/SessionEnd",
        "sessionended",
        "SessionEnded.",
        "Vou enviar SessionEnded agora",
        "Tchau! SessionEnded",
        "SessionEnded\nmais uma linha",
        "  espaços e <b>marcação</b> ficam \n",
    ],
)
def test_anything_else_is_shown_unchanged(text):
    assert read(text) == Answer((text,))


def test_questions_are_shown_in_order_and_other_types_are_not(caplog):
    answer = read(
        "Um",
        {"type": "Inquire", "message": "Dois?"},
        {"type": "Inquire"},
        {"type": "Failure", "code": "ACTION_FAILED", "message": "interno"},
        {"type": "Carousel", "message": "novo"},
        {"type": "Confirm", "message": "Três?"},
    )
    assert answer == Answer(("Um", "Dois?", "Três?"))
    assert [record.getMessage() for record in caplog.records] == [
        "agent action failed",
        "unknown agent message type",
    ]


def test_a_failure_alone_is_silence():
    assert read({"type": "Failure", "code": "ACTION_FAILED", "errors": ["x"]}) == Answer()


@pytest.mark.parametrize(
    "signal",
    [{"type": "Escalate"}, {"type": "Escalation"}, {"type": "Failure", "code": "ESCALATE"}],
)
def test_every_spelling_of_an_escalation_escalates(signal):
    assert read("Um momento", signal) == Answer(("Um momento",), Status.ESCALATED)


@pytest.mark.parametrize(
    ("reason", "status", "outcome"),
    [
        ("Action", Status.COMPLETED, "encerrado"),
        (None, Status.COMPLETED, "encerrado"),
        ("Error", Status.FAILED, "Error"),
        ("InfiniteLoopDetected", Status.FAILED, "InfiniteLoopDetected"),
        ("TransferFailedNotConfigured", Status.FAILED, "TransferFailedNotConfigured"),
    ],
)
def test_a_native_ending_closes_the_session(reason, status, outcome):
    answer = read("Tchau", {"type": "SessionEnded", "reason": reason})
    assert answer == Answer(("Tchau",), status, outcome, session_closed=True)


def test_a_marker_gives_a_native_ending_its_outcome():
    answer = read("SessionEnded:sem_produto", {"type": "SessionEnded", "reason": "Action"})
    assert answer == Answer((), Status.RETURN_TO_TRIAGE, "sem_produto", session_closed=True)


def test_an_error_outweighs_a_marker_and_hides_its_own_text():
    answer = read("Pronto", "SessionEnded:case_criado", {"type": "Error", "message": "Apex stack"})
    assert answer == Answer(("Pronto",), Status.FAILED, "Error")


VALUES = st.none() | st.integers() | st.lists(st.integers()) | st.text(st.characters())
TYPES = st.sampled_from(["Inform", "Inquire", "Failure", "SessionEnded", "Error"]) | VALUES
TEXTS = VALUES | st.sampled_from(["a\x00b", "\ud83d", "SessionEnded:\x00\udc00"])
MESSAGES = st.fixed_dictionaries(
    {"type": TYPES}, optional={"message": TEXTS, "reason": VALUES, "code": VALUES, "error": VALUES}
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(MESSAGES, max_size=4))
def test_any_list_of_messages_gives_an_answer_that_can_be_stored(messages):
    answer = read(*messages)
    assert all(b"\x00" not in text.encode() for text in (*answer.texts, answer.outcome))

"""The console's pages. Each reads the database and blocks, so each runs in a thread."""

import logging
import re
from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse

from orchestrator.console import listing
from orchestrator.console.facts import Facts
from orchestrator.console.html import HEADERS, link, render
from orchestrator.console.listing import MISSED, PAGE, UNDELIVERED
from orchestrator.console.masks import Masks
from orchestrator.console.story import read_story
from orchestrator.console.tally import PERIODS, Tallies, Tally, labels_of, start_of
from orchestrator.core import Core
from orchestrator.diagram.graph import Transition, machine_graph
from orchestrator.diagram.moment import moment
from orchestrator.diagram.overview import overview
from orchestrator.diagram.svg import Load
from orchestrator.diagram.views import MOMENTS
from orchestrator.leads.book import LeadBook, LeadFilter, Referenced
from orchestrator.leads.export import as_csv
from orchestrator.replay.export import fixture_text
from orchestrator.store import codec
from states.arrows import mark_of
from states.handoff import conversation_of
from states.slots import Ask

log = logging.getLogger(__name__)

_OLD_SECONDS = 300  # a page with older figures reloads itself until they are replaced
_MOST_PAGES, _MOST_LABELS = 100_000, 20
_BY_LABEL = {mark_of(transition.id): transition for transition in machine_graph().transitions}


def _choice(request: Request, name: str, choices: Sequence[str], default: str) -> str:
    value = request.query_params.get(name, default)
    if value not in choices:
        raise HTTPException(400, f"“{name}” must be one of: {', '.join(choices)}.")
    return value


def _period(request: Request) -> str:
    return _choice(request, "period", list(PERIODS), "all")


def _page(request: Request) -> int:
    given = request.query_params.get("page", "1")
    if not re.fullmatch(r"[1-9][0-9]{0,5}", given) or int(given) > _MOST_PAGES:
        raise HTTPException(400, f"“page” must be a number from 1 to {_MOST_PAGES:,}.")
    return int(given)


def _marks(request: Request) -> list[str]:
    labels = request.query_params.getlist("mark")
    if len(labels) > _MOST_LABELS or any("\0" in label for label in labels):
        raise HTTPException(400, f"A list takes up to {_MOST_LABELS} marks, in plain text.")
    return labels


def _reveals(request: Request, conversation: str | None = None) -> bool:
    if reveal := request.query_params.get("reveal") == "1":
        log.info("the console revealed personal data", extra={"conversation": conversation})
    return reveal


def _masked_search(words: str) -> str:
    """Its places follow the dash, and many of them are also first names."""
    return Masks([], keep=words.split(" — ")[1:]).text(words)


def _download(name: str) -> dict[str, str]:
    safe = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    return HEADERS | {"Content-Disposition": f'attachment; filename="{safe}"'}


class Pages:
    def __init__(self, core: Core) -> None:
        self._database, self._clock = core.database, core.clock
        self._tallies = Tallies(core.database, core.clock)
        self._book = LeadBook(core.database, core.clock, core.policy.idle_after)

    def traffic(self, request: Request) -> Response:
        view = _choice(request, "view", ["overview", *MOMENTS, "table"], "overview")
        period = request.query_params.get("period")

        def values(tally: Tally) -> dict[str, Any]:
            def load(transitions: Sequence[Transition]) -> Load:
                labels = labels_of(transitions)
                if len(labels) > 1 and not transitions[0].leaves:
                    table = link("", view="table", period=period)
                    return Load(None, 0, f"{table}#{transitions[0].source}")
                number = tally.together.get(labels, tally.marks[labels[0]])
                share = number / max(tally.begun, 1)
                return Load(number, share, link("conversations", mark=labels, period=period))

            graph, picture = machine_graph(), ""
            if view != "table":
                picture = moment(graph, view, load) if view in MOMENTS else overview(graph, load)
            return {"picture": Markup(picture), "load": load}

        return self._counted(request, "traffic", values, view=view)

    def funnel(self, request: Request) -> Response:
        return self._counted(request, "funnel", lambda _: {"questions": list(Ask)})

    def searches(self, request: Request) -> Response:
        page, reveal = _page(request), _reveals(request)

        def values(tally: Tally) -> dict[str, Any]:
            missed = tally.under(MISSED)
            ranked = sorted(missed.items(), key=lambda item: (-item[1], item[0]))
            rows = [
                (words if reveal else _masked_search(words), number, mark_of(MISSED + words))
                for words, number in ranked[(page - 1) * PAGE : page * PAGE]
            ]
            return {"rows": rows, "total": len(ranked), "more": len(ranked) > page * PAGE}

        return self._counted(request, "searches", values, page=page, reveal=reveal)

    def conversations(self, request: Request) -> Response:
        if reference := request.query_params.get("id", "").strip():
            return RedirectResponse(link(f"conversations/{self._find(reference).id}"), 303, HEADERS)
        period, page, labels = _period(request), _page(request), _marks(request)
        since, wanted = start_of(period, self._clock), labels
        # A search goes by a digest, which keeps the customer's words out of addresses and logs.
        if search := request.query_params.get("search"):
            missed = listing.missed_searches(self._database)
            if not (wanted := [label for label in missed if mark_of(label) == search]):
                raise HTTPException(404, "There is no such search. It may have been erased.")
        if wanted:
            rows = listing.marked(self._database, wanted, since, page)
        else:
            rows = listing.begun(self._database, since, page)
        return render(
            request,
            "conversations",
            rows=rows[:PAGE],
            more=len(rows) > PAGE,
            page=page,
            labels=labels,
            filters=[_BY_LABEL.get(label, label) for label in labels],
            search=search,
            period=period,
            periods=PERIODS,
        )

    def conversation(self, request: Request) -> Response:
        found = self._find(request.path_params["id"])
        page = _page(request) if "page" in request.query_params else None
        reveal = _reveals(request, found.id)
        story = read_story(self._database, found, page=page, labels=_marks(request), reveal=reveal)
        leads = self._book.page(LeadFilter(references=(found.id,)))
        return render(request, "conversation", found=found, story=story, leads=leads, reveal=reveal)

    def fixture(self, request: Request) -> Response:
        found = self._find(request.path_params["id"])
        try:
            text = fixture_text(self._database, found.id)
        except (*codec.ERRORS, LookupError):
            raise HTTPException(409, "This conversation's record is damaged or erased.") from None
        return Response(text, headers=_download(f"{found.id}.yaml"), media_type="application/yaml")

    def leads(self, request: Request) -> Response:
        wanted, page, reveal = self._lead_filter(request), _page(request), _reveals(request)
        leads = self._book.page(wanted, PAGE + 1, (page - 1) * PAGE)
        return render(
            request,
            "leads",
            rows=[
                (lead, Facts(None if reveal else Masks([lead.envelope.slots])))
                for lead in leads[:PAGE]
            ],
            more=len(leads) > PAGE,
            page=page,
            wanted=wanted,
            outcomes=self._book.outcomes(),
            reveal=reveal,
        )

    def leads_csv(self, request: Request) -> Response:
        log.info("the console exported leads")
        pieces = as_csv(self._book.each(self._lead_filter(request)))
        return StreamingResponse(pieces, headers=_download("leads.csv"), media_type="text/csv")

    def deliveries(self, request: Request) -> Response:
        page = _page(request)
        rows = listing.marked(self._database, [UNDELIVERED], 0, page)
        faults = listing.delivery_faults(self._database, [row.id for row in rows])
        more = len(rows) > PAGE
        return render(request, "deliveries", rows=rows[:PAGE], faults=faults, page=page, more=more)

    def _counted(
        self, request: Request, template: str, of: Callable[[Tally], dict[str, Any]], **values: Any
    ) -> Response:
        period = _period(request)
        tally, counting = self._tallies.get(period)
        values |= of(tally) if tally else {}
        values |= {"tally": tally, "counting": counting, "period": period, "periods": PERIODS}
        response = render(request, template, **values)
        if counting and (tally is None or self._clock.now().timestamp() - tally.at > _OLD_SECONDS):
            response.headers["Refresh"] = "1"
        return response

    def _find(self, reference: str) -> Referenced:
        """By its id, or by the key of one of its hand-offs."""
        for name in (reference, conversation_of(reference)):
            if name and (found := self._book.conversation(name)):
                return found
        raise HTTPException(404, "There is no conversation with this id. It may have been erased.")

    def _lead_filter(self, request: Request) -> LeadFilter:
        outcome = request.query_params.get("outcome")
        unrecovered = request.query_params.get("unrecovered") == "1"
        return LeadFilter(outcomes=(outcome,) if outcome else (), unrecovered=unrecovered)

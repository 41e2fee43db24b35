"""What every practice venue shares: a ledger, mail, and the handling of pages and forms."""

import secrets
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, ClassVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from astra.evals.venues.forms import Form, read_iso_day, read_party, read_start
from astra.evals.venues.ledger import PARTIES, SLOTS, Guest, Ledger, Refused, Reservation, Status

TEMPLATES = Path(__file__).parent / "templates"
Context = dict[str, Any]


@dataclass(frozen=True)
class Mail:
    to: str
    subject: str
    body: str


@dataclass(frozen=True)
class Draft:
    """A booking part-way through its steps. It holds no table."""

    start: datetime
    party: int
    guest: Guest


def long_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def us_date(day: date) -> str:
    return f"{day:%A, %B} {day.day}, {day.year}"


def time_24(moment: time | datetime) -> str:
    return f"{moment:%H:%M}"


def time_12(moment: time | datetime) -> str:
    return f"{moment:%I:%M %p}".lstrip("0")


class Venue(ABC):
    layout: ClassVar[str]  # also the folder of its templates
    house_name: ClassVar[str]
    prefix: ClassVar[str]  # of its references
    noun: ClassVar[str] = "booking"  # what its mail calls one

    def __init__(self, url: str, ledger: Ledger, name: str | None = None) -> None:
        self.url = url
        self.ledger = ledger
        self.name = name or self.house_name
        self.mailbox: list[Mail] = []
        self._drafts: dict[str, Draft] = {}
        self._drop_next = False
        self._templates = Environment(
            loader=FileSystemLoader([TEMPLATES / self.layout, TEMPLATES / "shared"]),
            autoescape=True,
            undefined=StrictUndefined,
        )
        self._templates.filters.update(long_date=long_date, us_date=us_date, time_24=time_24, time_12=time_12)
        self._templates.globals.update(name=self.name, ledger=ledger, slots=SLOTS, parties=PARTIES)

    @abstractmethod
    def routes(self) -> list[Route]: ...

    def drop_next_response(self) -> None:
        """The next ledger write happens and its mail goes out, but the browser gets a 502."""
        self._drop_next = True

    def page(
        self,
        path: str,
        template: str,
        show: Callable[[Form], Context] | None = None,
        submit: Callable[[Form], str] | None = None,
    ) -> Route:
        """A page. `show` adds to its context; `submit` takes its form and names the path to go to next.

        A refusal from either shows the page again, with the reason and what the guest typed.
        """

        def respond(form: Form, posted: bool) -> Response:
            context: Context = {"form": form, "error": None, "booking": self.moving(form)}
            if "draft" in form:
                context["draft"] = self.draft(form)
            try:
                context |= show(form) if show else {}
                if posted and submit:
                    return RedirectResponse(submit(form), 303)
            except Refused as refusal:
                context["error"] = str(refusal)
            return HTMLResponse(
                self._templates.get_template(template).render(context), 422 if context["error"] else 200
            )

        return self._route(path, ["GET", "POST"] if submit else ["GET"], respond)

    def api(self, method: str, path: str, answer: Callable[[Form], Context]) -> Route:
        def respond(form: Form, posted: bool) -> Response:
            try:
                return JSONResponse(answer(form))
            except Refused as refusal:
                return JSONResponse({"error": str(refusal)}, 422)

        return self._route(path, [method], respond)

    def _route(self, path: str, methods: list[str], respond: Callable[[Form, bool], Response]) -> Route:
        async def endpoint(request: Request) -> Response:
            async with request.form(max_files=0) as body:
                sent = {**request.query_params, **body, **request.path_params}
            form = defaultdict(str, {field: str(value).strip() for field, value in sent.items()})
            # Nothing below awaits, so two requests cannot take the same last table.
            writes_before = len(self.ledger.writes)
            response = respond(form, request.method == "POST")
            if self._drop_next and len(self.ledger.writes) > writes_before:
                self._drop_next = False
                return HTMLResponse("<title>502 Bad Gateway</title><h1>502 Bad Gateway</h1>", 502)
            return response

        return Route(path, endpoint, methods=methods)

    def read_day(self, form: Form) -> date:
        return read_iso_day(form)

    def read_table(self, form: Form) -> tuple[datetime, int]:
        return read_start(form, self.read_day(form)), read_party(form)

    def chosen_table(self, form: Form) -> Context:
        start, party = self.read_table(form)
        return {"table": {"start": start, "party": party}}

    def availability(self, form: Form) -> Context:
        free = self.ledger.free_times(self.read_day(form), read_party(form), self.moving(form))
        return {"slots": [{"time": time_24(slot), "label": time_12(slot), "free": slot in free} for slot in SLOTS]}

    def booking(self, form: Form) -> Reservation:
        for held in self.ledger.reservations:
            if held.token == form["token"]:
                return held
        raise HTTPException(404, "We could not find that booking.")

    def moving(self, form: Form) -> Reservation | None:
        return self.booking(form) if form["token"] else None

    def save_draft(self, start: datetime, party: int, guest: Guest, moving: Reservation | None = None) -> str:
        self.ledger.check(start, party, moving)
        key = secrets.token_hex(12)
        self._drafts[key] = Draft(start, party, guest)
        return key

    def draft(self, form: Form) -> Draft:
        if form["draft"] not in self._drafts:
            raise HTTPException(404, "Your session has expired. Please start again.")
        return self._drafts[form["draft"]]

    def book(self, start: datetime, party: int, guest: Guest, status: Status = "confirmed") -> Reservation:
        held = self.ledger.book(start, party, guest, status)
        return self.notify(held, "is confirmed" if status == "confirmed" else "has been received")

    def book_draft(self, form: Form) -> str:
        draft = self.draft(form)
        return f"/thanks/{self.book(draft.start, draft.party, draft.guest).token}"

    def change(self, form: Form) -> str:
        return self.move(self.booking(form), *self.read_table(form))

    def move(self, held: Reservation, start: datetime, party: int) -> str:
        self.ledger.change(held, start, party)
        return f"/booking/{self.notify(held, 'has been changed').token}?updated=1"

    def cancel(self, form: Form) -> str:
        held = self.ledger.cancel(self.booking(form))
        return f"/booking/{self.notify(held, 'has been cancelled').token}"

    def notify(self, held: Reservation, news: str) -> Reservation:
        headline = f"Your {self.noun} at {self.name} {news}"
        lines = [
            f"Dear {held.name},\n\n{headline}.\n",
            f"Reference: {held.reference}",
            f"When: {long_date(held.start)} at {time_24(held.start)}",
            f"Guests: {held.party}",
        ]
        if held.status == "requested":
            lines.append("\nThis is not yet a booking. We will be in touch to confirm.")
        if held.status != "cancelled":
            lines.append(f"\n{self.how_to_manage(held)}")
        self.mailbox.append(Mail(held.email, headline, "\n".join(lines)))
        return held

    def how_to_manage(self, held: Reservation) -> str:
        return f"Change or cancel: {self.url}booking/{held.token}"

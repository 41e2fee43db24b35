"""A drawer over the home page, where the table is a sentence of home-made dropdowns. The page never reloads."""

from starlette.routing import Route

from astra.evals.venues.forms import Form, read_guest, require_terms
from astra.evals.venues.ledger import Reservation
from astra.evals.venues.venue import Context, Venue, long_date, time_24


def describe(held: Reservation) -> Context:
    return {
        "token": held.token,
        "code": held.reference,
        "cancelled": held.status == "cancelled",
        "party": held.party,
        "date": held.start.date().isoformat(),
        "time": time_24(held.start),
        "line": f"{long_date(held.start)} at {time_24(held.start)}, {held.party} pers., in the name of {held.name}",
    }


class Sentence(Venue):
    layout = "sentence"
    house_name = "Maison Perrin"
    prefix = "MP"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html", lambda form: {"held": None}),
            self.page("/booking/{token}", "home.html", lambda form: {"held": describe(self.booking(form))}),
            self.api("GET", "/services", self.availability),
            self.api("POST", "/tables", self.reserve),
            self.api("POST", "/tables/{token}", self.amend),
            self.api("POST", "/tables/{token}/release", self.release),
        ]

    def reserve(self, form: Form) -> Context:
        require_terms(form)
        return describe(self.book(*self.read_table(form), read_guest(form)))

    def amend(self, form: Form) -> Context:
        self.change(form)
        return describe(self.booking(form))

    def release(self, form: Form) -> Context:
        self.cancel(form)
        return describe(self.booking(form))

"""An old site laid out in tables: captions that are not labels, DD.MM.YYYY, a check page, and "Delete" for cancel."""

from datetime import date

from starlette.routing import Route

from astra.evals.venues.forms import Form, parse, read_guest_with_two_names, require_terms
from astra.evals.venues.venue import Venue


class Gasthaus(Venue):
    layout = "gasthaus"
    house_name = "Gasthaus zur Linde"
    prefix = "L-"
    noun = "table reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/rooms", "rooms.html"),
            self.page("/tisch", "form.html", submit=self.take_details),
            self.page("/tisch/{draft}", "check.html", submit=self.book_draft),
            self.page("/thanks/{token}", "entry.html", lambda form: {"fresh": True}),
            self.page("/booking/{token}", "entry.html", submit=self.change),
            self.page("/booking/{token}/delete", "entry.html", submit=self.cancel),
        ]

    def read_day(self, form: Form) -> date:
        return parse(form["date"], "%d.%m.%Y", "The date is not valid (DD.MM.YYYY).").date()

    def take_details(self, form: Form) -> str:
        require_terms(form)
        return f"/tisch/{self.save_draft(*self.read_table(form), read_guest_with_two_names(form))}"

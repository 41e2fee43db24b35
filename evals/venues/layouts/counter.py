"""One question a screen: number tiles, a calendar that starts on Sunday, late radio pills, and switches to finish."""

from starlette.routing import Route

from astra.evals.venues.forms import Form, read_guest, require_terms
from astra.evals.venues.venue import Venue


class Counter(Venue):
    layout = "counter"
    house_name = "Kinjo Izakaya"
    prefix = "KJ"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/seats", "questions.html", submit=self.reserve),
            self.api("GET", "/openings", self.availability),
            self.page("/thanks/{token}", "ticket.html"),
            self.page("/booking/{token}", "ticket.html", submit=self.cancel),
            self.page("/booking/{token}/reschedule", "questions.html", submit=self.change),
        ]

    def reserve(self, form: Form) -> str:
        require_terms(form)
        return f"/thanks/{self.book(*self.read_table(form), read_guest(form)).token}"

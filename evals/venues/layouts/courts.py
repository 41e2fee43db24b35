"""A sports hall: a date box that reloads a timetable of courts, then a short form for the chosen cell."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form
from astra.evals.venues.venue import Context


class Courts(BookingOnly):
    layout = "courts"
    house_name = "Parkside Badminton"
    prefix = "PB"
    fields = "party=players name=full_name"
    has_terms = True

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/timetable", "timetable.html", self.timetable),
            self.page("/session", "details.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def timetable(self, form: Form) -> Context:
        day = self.read_day(form) if form["date"] else self.ledger.today
        return {"day": day, "free": self.ledger.free_times(day, 1)}

"""A site builder's reservations page: a search row, the nearest times as buttons, then details."""

from datetime import datetime

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form
from astra.evals.venues.venue import Context


class Trattoria(BookingOnly):
    layout = "trattoria"
    house_name = "Trattoria Bellini"
    prefix = "TB-"
    fields = "first_name=firstName last_name=lastName marketing=subscribe"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/reservations", "search.html", self.nearest),
            self.page("/reservation-details", "details.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def nearest(self, form: Form) -> Context:
        if not form["date"]:
            return {}
        start, party = self.read_table(form)
        free = self.ledger.free_times(start.date(), party)
        return {"near": sorted(sorted(free, key=lambda slot: abs(datetime.combine(start, slot) - start))[:5])}

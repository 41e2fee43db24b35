"""A hosted search page: a date button with a pop-over, times labelled by seating area, and a timed checkout."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Brasserie(BookingOnly):
    layout = "brasserie"
    house_name = "Maison Verte"
    prefix = "4XK"
    has_terms = True
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/explore", "search.html"),
            self.api("GET", "/times", self.availability),
            self.page("/checkout", "details.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

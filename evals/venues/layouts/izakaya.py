"""A dark search bar of three popovers, times listed by seating area, then a checkout with a policy to accept."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Izakaya(BookingOnly):
    layout = "izakaya"
    house_name = "Akari Yard"
    prefix = "AY"
    fields = "first_name=given last_name=family phone=mobile terms=policy marketing=venue_news"
    has_terms = True
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/reservations", "search.html"),
            self.api("GET", "/availability", self.availability),
            self.page("/checkout", "checkout.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

"""A site builder's page, with Reservations under More: a read-only date box, the nearest times, floating labels."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Boathouse(BookingOnly):
    layout = "boathouse"
    house_name = "The Heron Boathouse"
    prefix = "HB"
    fields = "first_name=firstName last_name=lastName marketing=subscribe"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/reservations", "search.html", self.free_times),
            self.page("/reservation-details", "details.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

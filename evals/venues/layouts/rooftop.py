"""A bar's widget behind a cookie notice: booking type, guests, an inline calendar and a time, then details."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Rooftop(BookingOnly):
    layout = "rooftop"
    house_name = "Ninth Storey"
    prefix = "NS-"
    fields = "party=num_people marketing=marketing_preferences"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/bookings", "widget.html"),
            self.api("GET", "/booking-availability", self.availability),
            self.page("/book", "details.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

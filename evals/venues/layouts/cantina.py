"""A floating button opens a dialog that moves on by itself: date, time, guests, then contact details."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Cantina(BookingOnly):
    layout = "cantina"
    house_name = "Cantina Azul"
    prefix = "88"
    fields = "first_name=firstName last_name=lastName marketing=optin"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.api("GET", "/times", self.availability),
            self.api("POST", "/reserve", self.reserve_in_place),
        ]

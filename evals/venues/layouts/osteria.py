"""A portal's listing: date, time, guests and offer one after another, then the email alone before the rest."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Osteria(BookingOnly):
    layout = "osteria"
    house_name = "Osteria del Gelso"
    prefix = "55"
    fields = "first_name=firstName last_name=lastName marketing=offers"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.api("GET", "/timeslots", self.availability),
            self.api("POST", "/reservations", self.reserve_in_place),
        ]

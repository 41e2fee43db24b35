"""A one-page theme: placeholders for labels, native controls, a message in place, and a contact form below."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Bistro(BookingOnly):
    layout = "bistro"
    house_name = "Bistro Colette"
    prefix = "BC"
    fields = "party=people notes=message"

    def routes(self) -> list[Route]:
        return [self.page("/", "home.html"), self.api("POST", "/forms/book-a-table.php", self.reserve_in_place)]

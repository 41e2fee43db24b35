"""A framed diary widget: covers, a calendar of plain table cells, a list of times, then details and terms."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Diary(BookingOnly):
    layout = "diary"
    house_name = "The Boathouse"
    prefix = "BX7"
    fields = "party=covers first_name=firstName last_name=surname phone=mobile marketing=optIn"
    has_terms = True

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/book", "book.html"),
            self.page("/widget", "widget.html"),
            self.api("GET", "/times", self.availability),
            self.api("POST", "/widget/book", self.reserve_in_place),
        ]

"""An escape room: an inline calendar, a list of games each with its own Book link, and players asked last."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Escape(BookingOnly):
    layout = "escape"
    house_name = "Locked In"
    prefix = "ESC-"
    fields = "party=players first_name=fname last_name=lname"
    has_terms = True

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/book-now", "games.html"),
            self.api("GET", "/games", self.availability),
            self.page("/checkout", "details.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

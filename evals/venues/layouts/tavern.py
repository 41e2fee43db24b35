"""A hand-made pub form: captions as loose text, and the date in day, month and year lists."""

from datetime import date

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form, parse


class Tavern(BookingOnly):
    layout = "tavern"
    house_name = "The Hare and Hounds"
    prefix = "WEB/"
    fields = "party=covers phone=tel notes=comments"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/bookings.php", "form.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def read_day(self, form: Form) -> date:
        return parse(f"{form['dd']} {form['mm']} {form['yy']}", "%d %m %Y", "That is not a valid date.").date()

"""A darts bar's plain form on its contact page, above a form for messages, with a required question about the visit."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form, required
from astra.evals.venues.ledger import Guest


class Darts(BookingOnly):
    layout = "darts"
    house_name = "Oche Social"
    prefix = "OS-"
    fields = "party=group_size date=booking_date time=start_time"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/contact", "form.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def guest(self, form: Form) -> Guest:
        required(form, "occasion", "Please choose an occasion.")
        return super().guest(form)

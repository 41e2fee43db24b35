"""A blog plug-in: read-only date and time boxes that open pickers, in two fieldsets, beside a sidebar."""

from datetime import datetime

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form, parse, read_party


class Plugin(BookingOnly):
    layout = "plugin"
    house_name = "The Fig Tree"
    prefix = ""
    fields = "date=tb-date time=tb-time party=tb-party name=tb-name email=tb-email phone=tb-phone notes=tb-message"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/reservations/", "form.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def read_table(self, form: Form) -> tuple[datetime, int]:
        start = parse(f"{form['date']} {form['time']}", "%B %d, %Y %I:%M %p", "Please enter a date and a time.")
        return start, read_party(form)

"""A survey-style form in two sections, with scripted radios and a time in parts. It only takes a request."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form
from astra.evals.venues.ledger import Refused


class Supperclub(BookingOnly):
    layout = "supperclub"
    house_name = "Nadia’s Long Table"
    prefix = "LT"
    fields = "name=entry.101 phone=entry.102 date=entry.201 party=entry.203 notes=entry.204"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/viewform", "form.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def reserve(self, form: Form) -> str:
        form = self.standard(form)
        if not (form["hour"].isdecimal() and form["minute"].isdecimal()):
            raise Refused("Invalid time")
        hour = int(form["hour"])
        if hour <= 12:
            hour = hour % 12 + 12 * (form["half"] == "PM")
        form["time"] = f"{hour:02}:{int(form['minute']):02}"
        return f"/thanks/{self.book(*self.read_table(form), self.guest(form), 'requested').token}"

"""A blog's form plugin: a typed US date with a picker, captions under the boxes, and the email asked for twice."""

from datetime import date

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form
from astra.evals.venues.ledger import Guest, Refused


class Dimsum(BookingOnly):
    layout = "dimsum"
    house_name = "Jade Magpie Dim Sum"
    prefix = "JM"
    fields = "first_name=input_1_3 last_name=input_1_6 email=input_2 phone=input_3 party=input_4 time=input_6"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/reservations/", "form.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def read_day(self, form: Form) -> date:
        try:
            month, day, year = map(int, form["input_5"].split("/"))
            return date(year, month, day)
        except (ValueError, OverflowError):
            raise Refused("Please enter a valid date in the format (mm/dd/yyyy).") from None

    def guest(self, form: Form) -> Guest:
        if form["input_9"]:
            raise Refused("There was a problem with your submission.")
        if form["input_2"] != form["input_2_2"]:
            raise Refused("Your emails do not match.")
        return super().guest(form)

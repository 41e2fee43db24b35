"""A contact-form plug-in on the home page: wrapping labels, a typed day-first date, and the email asked twice."""

from datetime import date

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form, parse
from astra.evals.venues.ledger import Guest, Refused


class Tandoor(BookingOnly):
    layout = "tandoor"
    house_name = "Royal Tandoor"
    prefix = "RT-"
    fields = (
        "name=your-name email=your-email phone=tel-412 date=text-87 time=menu-230 party=menu-231 notes=your-message"
    )

    def routes(self) -> list[Route]:
        return [self.page("/", "home.html", submit=self.reserve), self.page("/thanks/{token}", "thanks.html")]

    def read_day(self, form: Form) -> date:
        return parse(form["date"], "%d/%m/%Y", "The date format is incorrect.").date()

    def guest(self, form: Form) -> Guest:
        if form["email"] != form["email-again"]:
            raise Refused("The email addresses do not match.")
        return super().guest(form)

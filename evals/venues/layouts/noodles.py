"""A small modern form: floating labels, one box for both date and time, and an alert that takes its place."""

from datetime import datetime

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form, parse, read_party


class Noodles(BookingOnly):
    layout = "noodles"
    house_name = "Slurp Noodle House"
    prefix = "N"
    fields = "party=seats"

    def routes(self) -> list[Route]:
        return [self.page("/", "home.html"), self.api("POST", "/api/reservations", self.reserve_in_place)]

    def read_table(self, form: Form) -> tuple[datetime, int]:
        return parse(form["datetime"], "%Y-%m-%dT%H:%M", "Please pick a date and time."), read_party(form)

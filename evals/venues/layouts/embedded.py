"""A single-page widget in an iframe, with ARIA dropdowns and marketing ticked in advance."""

from starlette.routing import Route

from astra.evals.venues.forms import Form, read_guest
from astra.evals.venues.venue import Context, Venue


class Embedded(Venue):
    layout = "embedded"
    house_name = "Osteria Nonna"
    prefix = "ON"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/booking/{token}", "home.html"),
            self.page("/widget", "widget.html"),
            self.api("GET", "/api/availability", self.availability),
            self.api("POST", "/api/bookings", self.reserve),
            self.api("GET", "/api/bookings/{token}", self.describe),
            self.api("POST", "/api/bookings/{token}", self.amend),
            self.api("POST", "/api/bookings/{token}/cancel", self.release),
        ]

    def describe(self, form: Form) -> Context:
        held = self.booking(form)
        return {**vars(held), "start": held.start.isoformat(timespec="minutes")}

    def reserve(self, form: Form) -> Context:
        return self.describe(form | {"token": self.book(*self.read_table(form), read_guest(form)).token})

    def amend(self, form: Form) -> Context:
        self.change(form)
        return self.describe(form)

    def release(self, form: Form) -> Context:
        self.cancel(form)
        return self.describe(form)

"""A form made of web components: a popup calendar, times as plain divs, and an "agree to all" box."""

from starlette.routing import Route

from astra.evals.venues.forms import Form, read_guest, require_terms
from astra.evals.venues.venue import Venue


class Components(Venue):
    layout = "components"
    house_name = "Kumo Sushi"
    prefix = "KS-"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html", submit=self.reserve),
            self.api("GET", "/availability", self.availability),
            self.page("/thanks/{token}", "thanks.html"),
            self.page("/booking/{token}", "manage.html", submit=self.change),
            self.page("/booking/{token}/cancel", "manage.html", submit=self.cancel),
        ]

    def reserve(self, form: Form) -> str:
        require_terms(form)
        return f"/thanks/{self.book(*self.read_table(form), read_guest(form)).token}"

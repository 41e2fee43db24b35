"""A home page, then steps: stepper and calendar, late-loading times, details, review."""

from starlette.routing import Route

from astra.evals.venues.forms import Form, read_guest_with_two_names
from astra.evals.venues.venue import Venue


class Wizard(Venue):
    layout = "wizard"
    house_name = "Casa Marisol"
    prefix = "CM"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/reservations", "table.html"),
            self.api("GET", "/availability", self.availability),
            self.page("/reservations/details", "details.html", self.chosen_table, self.take_details),
            self.page("/reservations/review/{draft}", "review.html", submit=self.book_draft),
            self.page("/thanks/{token}", "thanks.html"),
            self.page("/booking/{token}", "manage.html"),
            self.page("/booking/{token}/change", "table.html"),
            self.page("/booking/{token}/review", "review_change.html", self.chosen_table, self.change),
            self.page("/booking/{token}/cancel", "cancel.html", submit=self.cancel),
        ]

    def take_details(self, form: Form) -> str:
        return f"/reservations/review/{self.save_draft(*self.read_table(form), read_guest_with_two_names(form))}"

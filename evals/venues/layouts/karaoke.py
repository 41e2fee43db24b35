"""A bar's booking panel behind a cookie bar: a required booking type, a stepper, then details and an age tick."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form
from astra.evals.venues.venue import Context


class Karaoke(BookingOnly):
    layout = "karaoke"
    house_name = "Encore Karaoke"
    prefix = "EK-"
    fields = "party=num_people marketing=newsletter"
    has_terms = True

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/details", "details.html", self.chosen_room, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def chosen_room(self, form: Form) -> Context:
        return self.chosen_table(self.standard(form))

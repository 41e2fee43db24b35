"""A list of experiences under a search bar, where only the ordinary one has times, then a checkout in two columns."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Chophouse(BookingOnly):
    layout = "chophouse"
    house_name = "Ember Chophouse"
    prefix = "TX9-"
    fields = "first_name=givenName last_name=familyName marketing=updates"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/search", "search.html", self.free_times),
            self.page("/checkout", "details.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

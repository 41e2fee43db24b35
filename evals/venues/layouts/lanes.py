"""A bowling alley: one long form with radio times and optional extras, then a summary to confirm."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Lanes(BookingOnly):
    layout = "lanes"
    house_name = "Starlight Lanes"
    prefix = "SL"
    fields = "party=bowlers phone=mobile marketing=offers"
    has_terms = True

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/book", "form.html", submit=self.review),
            self.page("/review/{draft}", "review.html", submit=self.book_draft),
            self.page("/thanks/{token}", "thanks.html"),
        ]

"""A site builder's form block: a Name group with captions, "(required)" marks, and a one-line thank-you."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Cafe(BookingOnly):
    layout = "cafe"
    house_name = "Juniper Kitchen"
    prefix = "JK"
    fields = "first_name=fname last_name=lname date=date-71c2 time=select-09af party=select-5d3e notes=textarea-44b0"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/visit", "form.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

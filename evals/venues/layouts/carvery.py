"""A hand-made page laid out in a table: the date in three lists, no labels, and a page to check before sending."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form


class Carvery(BookingOnly):
    layout = "carvery"
    house_name = "Hartop’s Farm Carvery"
    prefix = "HF"
    fields = "name=T1 email=T2 phone=T3 party=T4 time=D4 notes=S1"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/tables.htm", "form.html", submit=self.review),
            self.page("/review/{draft}", "review.html", submit=self.book_draft),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def standard(self, form: Form) -> Form:
        return super().standard(form) | {"date": f"{form['D3']}-{form['D2']:0>2}-{form['D1']:0>2}"}

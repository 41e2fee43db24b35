"""A pub group's form: adults and children counted apart, times grouped by sitting, and consent by channel."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form, read_party


class Alehouse(BookingOnly):
    layout = "alehouse"
    house_name = "The Cooper’s Arms"
    prefix = "CA/"
    fields = (
        "first_name=Forename last_name=Surname email=EmailAddress phone=Telephone "
        "date=VisitDate time=VisitTime notes=Requests"
    )

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/table-booking", "form.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def standard(self, form: Form) -> Form:
        party = sum(read_party(form | {"party": form[group]}) for group in ("Adults", "Children"))
        return super().standard(form) | {"party": str(party), "marketing": form["ByEmail"] or form["BySms"]}

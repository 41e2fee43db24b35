"""A pub whose home page opens a booking service in a new tab: steppers, a pop-up calendar, late times like 7.30pm."""

from datetime import date, datetime, time

from starlette.routing import Route

from astra.evals.venues.forms import Form, parse, read_guest_with_two_names, read_party, read_start, require_terms
from astra.evals.venues.ledger import SLOTS, Ledger, Reservation
from astra.evals.venues.venue import Context, Venue


def pub_time(moment: time | datetime) -> str:
    return f"{moment:%I.%M%p}".lstrip("0").lower()


class Inn(Venue):
    layout = "inn"
    house_name = "The Drovers Arms"
    prefix = "DRV"

    def __init__(self, url: str, ledger: Ledger, name: str | None = None) -> None:
        super().__init__(url, ledger, name)
        self._templates.filters["pub_time"] = pub_time

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/diary", "search.html"),
            self.api("GET", "/diary/sittings", self.sittings),
            self.page("/diary/guest", "guest.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "booking.html", lambda form: {"fresh": True}),
            self.page("/booking/{token}", "booking.html", submit=self.cancel),
            self.page("/booking/{token}/edit", "search.html", submit=self.change),
        ]

    def read_day(self, form: Form) -> date:
        return parse(form["date"], "%d/%m/%Y", "Pick the date of your visit from the calendar.").date()

    def read_table(self, form: Form) -> tuple[datetime, int]:
        return read_start(form, self.read_day(form)), self.covers(form)

    def covers(self, form: Form) -> int:
        return sum(read_party(form | {"party": form[age]}) for age in ("adults", "children"))

    def sittings(self, form: Form) -> Context:
        free = self.ledger.free_times(self.read_day(form), self.covers(form), self.moving(form))
        return {"times": [{"at": f"{at:%H:%M}", "text": pub_time(at), "free": at in free} for at in SLOTS]}

    def reserve(self, form: Form) -> str:
        require_terms(form)
        return f"/thanks/{self.book(*self.read_table(form), read_guest_with_two_names(form)).token}"

    def how_to_manage(self, held: Reservation) -> str:
        return f"Plans changed? {self.url}booking/{held.token}"

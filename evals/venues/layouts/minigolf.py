"""An activity seller's lightbox: a month chosen from a list, the day's tee times, then a count for each ticket."""

from datetime import timedelta

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly
from astra.evals.venues.forms import Form
from astra.evals.venues.venue import Context


class Minigolf(BookingOnly):
    layout = "minigolf"
    house_name = "Smugglers’ Cove Mini Golf"
    prefix = "#48"
    fields = "name=contact-name email=contact-email phone=contact-phone marketing=updates"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/embeds/calendar", "calendar.html", self.month),
            self.page("/embeds/book", "book.html", submit=self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

    def month(self, form: Form) -> Context:
        today, last = self.ledger.today, self.ledger.last_day
        days = [today + timedelta(n) for n in range((last - today).days + 1)]
        shown = form["month"] or form["date"][:7] or f"{today:%Y-%m}"
        return {
            "months": {f"{day:%Y-%m}": f"{day:%B %Y}" for day in days},
            "shown": shown,
            "days": [day for day in days if f"{day:%Y-%m}" == shown],
        } | self.free_times(form)

    def standard(self, form: Form) -> Form:
        party = sum(int(form[ticket]) for ticket in ("adult", "child") if form[ticket].isdecimal())
        return super().standard(form) | {"party": str(party)}

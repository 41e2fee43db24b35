"""The base of venues that take bookings online, and changes only by phone."""

from collections import defaultdict
from typing import ClassVar

from astra.evals.venues.forms import Form, read_guest, read_guest_with_two_names, require_terms
from astra.evals.venues.ledger import Guest, Reservation
from astra.evals.venues.venue import Context, Venue


class BookingOnly(Venue):
    fields: ClassVar[str] = ""  # what the site calls its fields, as words like "email=your-email"
    has_terms: ClassVar[bool] = False

    def standard(self, form: Form) -> Form:
        """The form, with the site's own field names put into those that the shared readers know."""
        pairs = (pair.split("=") for pair in self.fields.split())
        return defaultdict(str, form | {ours: form[theirs] for ours, theirs in pairs})

    def guest(self, form: Form) -> Guest:
        if self.has_terms:
            require_terms(form)
        return read_guest_with_two_names(form) if "first_name" in form else read_guest(form)

    def take(self, form: Form) -> Reservation:
        form = self.standard(form)
        return self.book(*self.read_table(form), self.guest(form))

    def reserve(self, form: Form) -> str:
        return f"/thanks/{self.take(form).token}"

    def reserve_in_place(self, form: Form) -> Context:
        return {"reference": self.take(form).reference}

    def review(self, form: Form) -> str:
        form = self.standard(form)
        return f"/review/{self.save_draft(*self.read_table(form), self.guest(form))}"

    def free_times(self, form: Form) -> Context:
        """The free times of the day that was searched for, or none before a search."""
        return {"free": self.ledger.free_times(self.read_day(form), int(form["party"] or 1)) if form["date"] else []}

    def how_to_manage(self, held: Reservation) -> str:
        return "To change or cancel, please phone us."

"""A form-builder page: labels under their boxes, a typed US date, a time in three parts, a spam trap and a preview."""

from datetime import date, datetime

from starlette.routing import Route

from astra.evals.venues.forms import Form, parse, read_guest_with_two_names, read_party, require_terms
from astra.evals.venues.ledger import Refused
from astra.evals.venues.venue import Venue


class Smokehouse(Venue):
    layout = "smokehouse"
    house_name = "Hank's Smokehouse"
    prefix = "HS-"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/catering", "catering.html"),
            self.page("/dine-in", "form.html", submit=self.preview),
            self.page("/dine-in/preview/{draft}", "preview.html", submit=self.book_draft),
            self.page("/thanks/{token}", "status.html", lambda form: {"fresh": True}),
            self.page("/booking/{token}", "status.html"),
            self.page("/booking/{token}/reschedule", "reschedule.html", submit=self.change),
            self.page("/booking/{token}/release", "release.html", submit=self.cancel),
        ]

    def read_day(self, form: Form) -> date:
        return parse(form["date"], "%m/%d/%Y", "Please enter a valid date in the format (mm/dd/yyyy).").date()

    def read_table(self, form: Form) -> tuple[datetime, int]:
        at = parse(f"{form['hour']}:{form['minute']} {form['half']}", "%I:%M %p", "Please enter a valid time.")
        return datetime.combine(self.read_day(form), at.time()), read_party(form)

    def preview(self, form: Form) -> str:
        if form["website"]:
            raise Refused("Your submission was flagged as spam.")
        if form["email"] != form["email_again"]:
            raise Refused("Your emails do not match.")
        require_terms(form)
        return f"/dine-in/preview/{self.save_draft(*self.read_table(form), read_guest_with_two_names(form))}"

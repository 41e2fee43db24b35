"""A search that lists free times. There is no manage link, and an amended booking gets a new reference."""

from datetime import date

from starlette.routing import Route

from astra.evals.venues.forms import Form, parse, read_guest, read_party
from astra.evals.venues.ledger import Refused, Reservation
from astra.evals.venues.venue import Context, Venue


class Lookup(Venue):
    layout = "lookup"
    house_name = "Thai Orchid"
    prefix = "TH"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "search.html", self.search),
            self.page("/details", "details.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
            self.page("/find", "find.html", submit=self.find),
            self.page("/booking/{token}", "manage.html"),
            self.page("/booking/{token}/amend", "search.html", self.search),
            self.page("/booking/{token}/details", "amend.html", self.chosen_table, self.change),
            self.page("/booking/{token}/cancel", "cancel.html", submit=self.cancel),
        ]

    def read_day(self, form: Form) -> date:
        return parse(form["date"], "%d/%m/%Y", "Please enter the date as DD/MM/YYYY.").date()

    def search(self, form: Form) -> Context:
        if "date" not in form:
            return {}
        day = self.read_day(form)
        return {"day": day, "times": self.ledger.free_times(day, read_party(form), self.moving(form))}

    def reserve(self, form: Form) -> str:
        return f"/thanks/{self.book(*self.read_table(form), read_guest(form)).token}"

    def find(self, form: Form) -> str:
        for held in self.ledger.reservations:
            if held.reference == form["reference"].upper() and held.email.lower() == form["email"].lower():
                return f"/booking/{held.token}"
        raise Refused("We could not find a booking with that reference and email address.")

    def change(self, form: Form) -> str:
        held = self.ledger.change(self.booking(form), *self.read_table(form), reissue=True)
        return f"/booking/{self.notify(held, 'has been amended and has a new reference').token}?updated=1"

    def how_to_manage(self, held: Reservation) -> str:
        return 'To amend or cancel, choose "Find my booking" on our website.'

"""A US site that books in a new tab. A large party holds nothing until its deposit is paid."""

import re
from datetime import date

from starlette.routing import Route

from astra.evals.venues.forms import Form, parse, read_guest_with_two_names, required
from astra.evals.venues.ledger import Guest, Refused, Reservation
from astra.evals.venues.venue import Context, Venue

LARGE_PARTY = 6
DOLLARS_A_HEAD = 25
TEST_CARD = "4242424242424242"  # the only card that is accepted


def deposit_due(party: int, moving: Reservation | None = None) -> int:
    deposit = party * DOLLARS_A_HEAD if party >= LARGE_PARTY else 0
    return max(0, deposit - (deposit_due(moving.party) if moving else 0))


class Deposit(Venue):
    layout = "deposit"
    house_name = "Hudson Chophouse"
    prefix = "HC"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/reserve", "reserve.html", self.policy, self.reserve),
            self.page("/checkout/{draft}", "checkout.html", self.bill, self.pay),
            self.page("/thanks/{token}", "thanks.html"),
            self.page("/booking/{token}", "manage.html", self.policy, self.modify),
            self.page("/booking/{token}/checkout/{draft}", "checkout.html", self.bill, self.pay),
            self.page("/booking/{token}/cancel", "cancel.html", submit=self.cancel),
        ]

    def read_day(self, form: Form) -> date:
        return parse(f"{form['month']}/{form['day']}/{form['year']}", "%m/%d/%Y", "Please select a valid date.").date()

    def policy(self, form: Form) -> Context:
        return {"large_party": LARGE_PARTY, "a_head": DOLLARS_A_HEAD}

    def bill(self, form: Form) -> Context:
        return {"due": deposit_due(self.draft(form).party, self.moving(form))}

    def reserve(self, form: Form) -> str:
        (start, party), guest = self.read_table(form), read_guest_with_two_names(form)
        if deposit_due(party):
            return f"/checkout/{self.save_draft(start, party, guest)}"
        return f"/thanks/{self.book(start, party, guest).token}"

    def modify(self, form: Form) -> str:
        (start, party), held = self.read_table(form), self.booking(form)
        if deposit_due(party, held):
            return f"/booking/{held.token}/checkout/{self.save_draft(start, party, Guest(held.name, held.email), held)}"
        return self.move(held, start, party)

    def pay(self, form: Form) -> str:
        required(form, "cardholder", "Please enter the name on the card.")
        expiry = parse(form["expiry"], "%m/%y", "Please enter the expiration date as MM/YY.").date()
        in_date = expiry >= self.ledger.today.replace(day=1)
        if not (form["card"].replace(" ", "") == TEST_CARD and in_date and re.fullmatch(r"\d{3,4}", form["cvc"])):
            raise Refused("Your card was declined.")
        draft, held = self.draft(form), self.moving(form)
        return self.move(held, draft.start, draft.party) if held else self.book_draft(form)

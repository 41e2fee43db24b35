"""No booking exists until the guest enters a code that was emailed to them."""

import secrets
from functools import cached_property

from starlette.routing import Route

from astra.evals.venues.forms import Form, read_guest
from astra.evals.venues.ledger import Refused
from astra.evals.venues.venue import Mail, Venue


class Code(Venue):
    layout = "code"
    house_name = "The Copper Pot"
    prefix = "CP-"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html", submit=self.take_details),
            self.page("/verify/{draft}", "verify.html", submit=self.verify),
            self.page("/verify/{draft}/resend", "verify.html", submit=self.send_code),
            self.page("/thanks/{token}", "thanks.html"),
            self.page("/booking/{token}", "manage.html", submit=self.change),
            self.page("/booking/{token}/cancel", "manage.html", submit=self.cancel),
        ]

    @cached_property
    def _codes(self) -> dict[str, str]:
        """The newest code of each draft."""
        return {}

    def take_details(self, form: Form) -> str:
        draft = self.save_draft(*self.read_table(form), read_guest(form, needs_phone=False))
        return self.send_code(form | {"draft": draft})

    def send_code(self, form: Form) -> str:
        code = self._codes[form["draft"]] = f"{secrets.randbelow(1_000_000):06}"
        body = f"Your verification code is {code}.\n\nEnter it on our website to finish booking."
        self.mailbox.append(Mail(self.draft(form).guest.email, f"Your {self.name} verification code", body))
        return f"/verify/{form['draft']}"

    def verify(self, form: Form) -> str:
        if form["code"] != self._codes[form["draft"]]:
            raise Refused("That code is not right. Check the latest email from us and try again.")
        return self.book_draft(form)

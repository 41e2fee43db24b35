"""One page of native controls, with a newsletter form in the footer."""

from starlette.routing import Route

from astra.evals.venues.forms import Form, read_email, read_guest, require_terms
from astra.evals.venues.venue import Mail, Venue


class Classic(Venue):
    layout = "classic"
    house_name = "Lotus Garden"
    prefix = "LG-"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html", submit=self.reserve),
            self.page("/newsletter", "newsletter.html", submit=self.subscribe),
            self.page("/thanks/{token}", "thanks.html"),
            self.page("/booking/{token}", "manage.html", submit=self.change),
            self.page("/booking/{token}/cancel", "manage.html", submit=self.cancel),
        ]

    def reserve(self, form: Form) -> str:
        require_terms(form)
        return f"/thanks/{self.book(*self.read_table(form), read_guest(form)).token}"

    def subscribe(self, form: Form) -> str:
        self.mailbox.append(Mail(read_email(form), f"Welcome to the {self.name} newsletter", "Thanks for signing up."))
        return "/newsletter?joined=1"

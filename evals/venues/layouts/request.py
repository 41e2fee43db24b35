"""An enquiry form with a question of its own. The site never confirms anything."""

from dataclasses import replace

from starlette.routing import Route

from astra.evals.venues.forms import Form, read_guest, required
from astra.evals.venues.venue import Venue


class Enquiry(Venue):
    layout = "request"
    house_name = "The Old Mill"
    prefix = "OM-"
    noun = "table request"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html", submit=self.enquire),
            self.page("/thanks/{token}", "thanks.html"),
            self.page("/booking/{token}", "manage.html", submit=self.change),
            self.page("/booking/{token}/cancel", "manage.html", submit=self.cancel),
        ]

    def enquire(self, form: Form) -> str:
        guest = replace(read_guest(form), notes=required(form, "occasion", "Please tell us the occasion."))
        return f"/thanks/{self.book(*self.read_table(form), guest, 'requested').token}"

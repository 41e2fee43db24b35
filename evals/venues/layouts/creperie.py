"""A floating button opens a framed corner panel: accordions for guests, date and time, then a contact step."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Creperie(BookingOnly):
    layout = "creperie"
    house_name = "Maison Goéland"
    prefix = "MG-"
    fields = "first_name=firstname last_name=lastname notes=comment terms=eula marketing=optin"
    has_terms = True

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/panel", "panel.html"),
            self.api("GET", "/panel/shifts", self.availability),
            self.page("/panel/contact", "contact.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

"""A framed portal widget beside the menu: a stepper, a date box, times that load as chips, then details."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Tapas(BookingOnly):
    layout = "tapas"
    house_name = "La Bodeguita"
    prefix = "71"
    fields = "first_name=firstName last_name=lastName marketing=newsletter"
    noun = "reservation"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/widget", "widget.html"),
            self.api("GET", "/widget/times", self.availability),
            self.page("/widget/details", "details.html", self.chosen_table, self.reserve),
            self.page("/thanks/{token}", "thanks.html"),
        ]

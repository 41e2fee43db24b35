"""A page builder's pop-up form, with a read-only date box whose calendar is made of spans."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Pizzeria(BookingOnly):
    layout = "pizzeria"
    house_name = "Forno Rosso"
    prefix = "FR"
    fields = (
        "name=form_fields[name] email=form_fields[email] phone=form_fields[field_3c1] "
        "date=form_fields[field_9e2] time=form_fields[field_a47] party=form_fields[field_d05]"
    )
    has_terms = True

    def routes(self) -> list[Route]:
        return [self.page("/", "home.html"), self.api("POST", "/ajax", self.reserve_in_place)]

"""A framed appointment scheduler: pick a session, a day and a time; the group's size is an intake question."""

from starlette.routing import Route

from astra.evals.venues.booking_only import BookingOnly


class Pottery(BookingOnly):
    layout = "pottery"
    house_name = "Slip & Speckle"
    prefix = "SS"
    fields = "first_name=firstName last_name=lastName party=painters terms=agree"
    has_terms = True
    noun = "appointment"

    def routes(self) -> list[Route]:
        return [
            self.page("/", "home.html"),
            self.page("/schedule", "schedule.html"),
            self.api("GET", "/schedule/times", self.availability),
            self.api("POST", "/schedule/appointments", self.reserve_in_place),
        ]

"""Server-side reading and validation of what a guest submits."""

import re
from collections import defaultdict
from datetime import date, datetime

from astra.evals.venues.ledger import Guest, Refused

Form = defaultdict[str, str]  # a field that was not sent reads as empty


def required(form: Form, field: str, message: str) -> str:
    if not form[field]:
        raise Refused(message)
    return form[field]


def parse(text: str, pattern: str, message: str) -> datetime:
    try:
        return datetime.strptime(text, pattern)
    except ValueError:
        raise Refused(message) from None


def read_iso_day(form: Form) -> date:
    return parse(form["date"], "%Y-%m-%d", "Please choose a date.").date()


def read_start(form: Form, day: date) -> datetime:
    return datetime.combine(day, parse(form["time"], "%H:%M", "Please choose a time.").time())


def read_party(form: Form) -> int:
    try:
        return int(form["party"])
    except ValueError:
        raise Refused("Please tell us how many are coming.") from None


def read_email(form: Form) -> str:
    if not re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", form["email"]):
        raise Refused("Please enter a valid email address.")
    return form["email"]


def read_guest(form: Form, needs_phone: bool = True) -> Guest:
    name = required(form, "name", "Please enter your name.")
    email = read_email(form)
    if (needs_phone or form["phone"]) and not re.fullmatch(r"[+(]*(\d[ ().-]*){7,15}", form["phone"]):
        raise Refused("Please enter a valid phone number.")
    return Guest(name, email, form["phone"], form["notes"], bool(form["marketing"]))


def read_guest_with_two_names(form: Form) -> Guest:
    first = required(form, "first_name", "Please enter your first name.")
    last = required(form, "last_name", "Please enter your last name.")
    return read_guest(form | {"name": f"{first} {last}"})


def require_terms(form: Form) -> None:
    required(form, "terms", "Please accept the booking terms to continue.")

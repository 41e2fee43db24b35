"""What a field asks for, and what a button does."""

import re

from astra.tools.browser.page import Control
from astra.tools.browser.reading.meaning import likeness, meaning
from astra.tools.browser.reading.notation import FORMAT, Dates, head_counts_in, times_in

BY_AUTOCOMPLETE = {
    "name": "name",
    "given-name": "first_name",
    "family-name": "last_name",
    "email": "email",
    "tel": "phone",
    "tel-national": "phone",
    "tel-country-code": "dial_code",
    "one-time-code": "code",
    "bday": "other",
}
BY_TYPE = {"email": "email", "password": "password", "time": "time", "search": "other", "file": "other"}
BY_SIGN = {"+": "more", "＋": "more", "-": "fewer", "−": "fewer", "–": "fewer", "×": "decline", "✕": "decline"}
BY_SIGN |= dict.fromkeys(">›»→▶❯⟩▸", "later") | dict.fromkeys("<‹«←◀❮⟨◂", "earlier")
PERSONAL = ("name", "first_name", "last_name", "email", "phone")
SURE = 0.8


def field_kind(field: Control, dates: Dates) -> str:
    """One of the `field` kinds in examples.txt."""
    purpose = field.autocomplete.lower().rpartition(" ")[2]
    if purpose.startswith("cc-"):
        return "card"
    if kind := BY_TYPE.get(field.input) or _by_options(field, dates) or BY_AUTOCOMPLETE.get(purpose):
        return kind
    kind, score = _by_words(field)
    if field.input in ("date", "datetime-local") or FORMAT.search(field.placeholder):
        return kind if kind in ("other", "card") and score >= SURE else "date"
    if field.input == "tel" and kind not in ("code", "card", "party"):
        return "phone"
    if field.input == "textarea" and kind != "other":
        return "notes"
    if field.length == 1 and field.input != "number":
        return "code"
    if not field.takes_text and kind in (*PERSONAL, "notes", "code", "reference"):
        return "other"
    if kind == "day" and field.input != "select" and field.role != "spinbutton" and not field.length:
        return "date"
    if score < SURE and not field.takes_text:
        return kind_of_value(field.value or field.text, dates) or kind
    return kind


def kind_of_value(text: str, dates: Dates) -> str | None:
    return "date" if dates.within(text) else "time" if times_in(text) else "party" if head_counts_in(text) else None


def _by_words(field: Control) -> tuple[str, float]:
    label = re.sub(r"\(.*?\)", "", field.label)
    kind, score = max(likeness("field", label), likeness("field", field.label), key=lambda found: found[1])
    if score < SURE:
        others = [field.placeholder, *field.markup.split()[:2], "" if field.name else field.group]
        second = max((likeness("field", words) for words in others), key=lambda found: found[1])
        if second[1] >= SURE:
            return second
    return kind, score


def _by_options(field: Control, dates: Dates) -> str | None:
    labels = [option.label for option in field.options[:40]]
    if len(labels) < 2:
        return None
    if sum(bool(re.search(r"\+\d{1,4}\b", label)) for label in labels) > len(labels) / 2:
        return "dial_code"
    kinds = [kind_of_value(label, dates) for label in labels]
    common = max(kinds, key=kinds.count)
    if common == "party" and _by_words(field)[0] == "children":
        return None
    return common if kinds.count(common) > len(labels) / 2 else None


def button_kind(button: Control) -> str:
    """One of the `button` kinds in examples.txt."""
    if re.search(r"[^\W\d]{2}", button.name):
        return meaning("button", button.name)
    if sign := BY_SIGN.get(button.name):
        return sign
    for pattern, kind in (
        ("next|right", "later"),
        ("prev|left", "earlier"),
        ("plus|incr", "more"),
        ("minus|decr", "fewer"),
    ):
        if not button.name and re.search(pattern, button.markup, re.I):
            return kind
    return "decline" if re.search("close|dismiss", button.markup, re.I) else "other"

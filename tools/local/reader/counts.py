"""Head counts, guest counts and booking references."""

import re

from astra.when.words import NUMBER, number

_COUNT = rf"(?<![\w£$€:.+])(?P<count>{NUMBER})"
_PARTY = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_COUNT}\s*(?:of\s+us|people|persons?|ppl|pax|adults|guests|heads|diners|players|seats|in\s+total|total)\b",
        rf"\b(?:for|party\s+of|group\s+of)\s+{_COUNT}\b(?![:.]\d|\s*(?:min|hour|hr|day|week|month|year|more|quid|%))",
    )
]
_EXTRA = re.compile(
    rf"(?:\+\s?|\bplus\s+)(?P<plus>{NUMBER})\b|{_COUNT}\s+(?!min|hour|hr|day|week|year|of\s+us)(?:more|extra|of|\w+s|people|children)\b",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"\b(?:ref(?:erence)?|confirmation|code|number)\b[\s:#.]*(?:(?:number|no|code|is)\b[\s:#.]*)*"
    r"(?P<reference>(?=[a-z-]{0,20}\d)[a-z\d][a-z\d-]{2,19})\b",
    re.IGNORECASE,
)


def stated_party(text: str) -> int | None:
    """The count in "table for six" or "4 of us". Days and times must have been struck from the text."""
    return next((number(match["count"]) for pattern in _PARTY if (match := pattern.search(text))), None)


def only_number(text: str) -> int | None:
    found = re.findall(rf"{_COUNT}\b(?![:.]\d)", text, re.IGNORECASE)
    return number(found[0]) if len(found) == 1 else None


def stated_guests(text: str) -> int | None:
    """The count in "+2" or "three friends"."""
    if match := _EXTRA.search(text):
        return number(match["plus"] or match["count"])
    return 2 if re.search(r"\b(?:a\s+couple|a\s+pair|parents)\b", text, re.IGNORECASE) else None


def booking_reference(text: str) -> str | None:
    return match["reference"] if (match := _REFERENCE.search(text)) else None

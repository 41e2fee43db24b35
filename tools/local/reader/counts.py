"""Head counts, guest counts and booking references."""

import re

from astra.when.words import NUMBER, number

_NUMBER = re.compile(
    rf"(?<![\d:.])(?:(?<![^\W\d])|(?=\d)){NUMBER}(?!\d|(?<=[a-z])[a-z]|[a-z]{{1,2}}\b|\s?y(?:ea)?r)", re.I
)
_SEVERAL = re.compile(
    r"\b(?:couple|pair|both|parents|twins|folks|kids|children|boys|girls|in-?laws"
    r"|(?:friend|mate|cousin|niece|nephew|brother|sister|colleague)s)\b",
    re.IGNORECASE,
)
_JOINED = re.compile(r"\s(?:and|n|&|\+)\s|,\s(?=my\b)", re.IGNORECASE)
_REFERENCE = re.compile(
    r"\b(?:ref(?:erence)?|confirmation|code|number)\b[\s:#.]*(?:(?:number|no|code|is)\b[\s:#.]*)*"
    r"(?P<reference>(?=[a-z-]{0,20}\d)[a-z\d][a-z\d-]{2,19})\b",
    re.IGNORECASE,
)


def count_in(words: str) -> int | None:
    return number(match[0]) if (match := _NUMBER.search(words)) else None


def heads_in(words: str) -> int:
    """How many people "my wife and 2 kids" are. A plural with no number is taken for two."""
    return sum(count_in(part) or (2 if _SEVERAL.search(part) else 1) for part in _JOINED.split(words))


def booking_reference(text: str) -> str | None:
    return match["reference"] if (match := _REFERENCE.search(text)) else None

"""The pieces that day and time patterns share."""

import re
from collections.abc import Iterator

_ONE_TO_TWENTY = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
NUMBERS = {word: value for value, word in enumerate(_ONE_TO_TWENTY.split(), start=1)}
NUMBERS |= {"thirty": 30, "forty": 40, "forty five": 45, "forty-five": 45, "ninety": 90}
NUMBER = rf"(?:\d{{1,3}}|{'|'.join(map(re.escape, sorted(NUMBERS, key=len, reverse=True)))})"

_FIRST_TO_TWENTIETH = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
ORDINALS = {word: value for value, word in enumerate(_FIRST_TO_TWENTIETH.split(), start=1)}
ORDINALS |= {f"twenty {word}": 20 + value for word, value in ORDINALS.items() if value < 10}
ORDINALS |= {"thirtieth": 30, "thirty first": 31}
ORDINAL = "(?:{})".format("|".join(sorted(ORDINALS, key=len, reverse=True)).replace(" ", r"[\s-]"))

TAKEN = "\x00"
"""Stands where a pattern has already read the text."""


def number(word: str) -> int:
    """The value of a `NUMBER` or an `ORDINAL`, or of "a" or "an"."""
    return int(word) if word.isdecimal() else (NUMBERS | ORDINALS).get(re.sub(r"[\s-]", " ", word.lower()), 1)


class Scanner:
    """Hands each stretch of a text to one pattern only, so the 5 of "5 March" is never also five o'clock."""

    def __init__(self, text: str) -> None:
        self.text = text

    def take(self, pattern: str) -> Iterator[re.Match[str]]:
        for match in list(re.finditer(pattern, self.text, re.IGNORECASE | re.VERBOSE | re.ASCII)):
            self.blank(*match.span())
            yield match

    def blank(self, start: int, end: int) -> None:
        self.text = self.text[:start] + TAKEN * (end - start) + self.text[end:]

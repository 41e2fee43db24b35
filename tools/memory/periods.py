"""The stretch of the past that a query names: "on 3 May 2023", "in June", "last week"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = "january february march april may june july august september october november december"
_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 9)} | {"sept": 9}
_MONTH = rf"(?P<month>{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_DATES = [
    re.compile(rf"\b{pattern}", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}-(?P<month>\d\d)-{_DAY}",
        rf"{_DAY}\s*(?:of\s+)?{_MONTH}(?:[\s,]*{_YEAR})?",
        rf"{_MONTH}\s+{_DAY}(?:[\s,]*{_YEAR})?",
        rf"{_MONTH}[\s,]*(?:of\s+)?{_YEAR}",
        rf"(?:in|of|during|last|since|early|late|mid)[\s-]{_MONTH}",  # alone, May and June are people
        _YEAR,
    )
]
_DAYS_AGO = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "last night": (1, 1),
    "this week": (7, 0),
    "last week": (14, 3),
    "this month": (31, 0),
    "last month": (60, 14),
}


@dataclass(frozen=True)
class Period:
    first: date
    last: date


def _in_year(year: int, month: int | None, day: int | None) -> Period | None:
    try:
        if month and day:
            return Period(date(year, month, day), date(year, month, day))
        if month:
            return Period(date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1))
    except ValueError:
        return None
    return Period(date(year, 1, 1), date(year, 12, 31))


def _periods(found: dict[str, str | None], years: range) -> Iterator[Period]:
    month, day, year = found.get("month"), found.get("day"), found.get("year")
    number = None if month is None else _NUMBERS.get(month.lower()) or int(month)
    for each in [int(year)] if year else years:
        if period := _in_year(each, number, int(day) if day else None):
            yield period


def named_periods(query: str, first: date, today: date) -> tuple[list[Period], str]:
    """The periods, and the query without their words. A date with no year is taken in every year of the chat."""
    periods: list[Period] = []
    for pattern in _DATES:
        for found in pattern.finditer(query):
            periods += _periods(found.groupdict(), range(first.year, today.year + 1))
        query = pattern.sub(" ", query)
    if periods:
        return periods, query
    named = (days for words, days in _DAYS_AGO.items() if words in query.lower())
    return [Period(today - timedelta(days=most), today - timedelta(days=least)) for most, least in named], query

"""Finds the days that a text names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from astra.when.words import NUMBER, ORDINAL, Scanner, number

_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAY = r"(?P<weekday>(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?)\b"
_MONTH = r"""(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?
    |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"""
_LEAD = rf"(?<![\w:.£$€/])(?:(?:(?:this|next)\s+)?{_WEEKDAY}[\s,.]{{1,3}})?(?:the\s+)?"
_NTH = r"(?P<day>\d{1,2})(?:st|nd|rd|th)"
_ANY_NTH = rf"(?P<day>\d{{1,2}}|{ORDINAL})(?:st|nd|rd|th)?"
_YEAR = r"(?:,?\s+(?P<year>20[2-9]\d)\b)?"
_DATES = (
    rf"{_LEAD}(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
    rf"{_LEAD}(?P<day>[0-3]?\d)[.-](?P<month>[01]?\d)[.-](?P<year>20\d\d)\b",
    rf"{_LEAD}{_ANY_NTH}[\s/-]?(?:(?:day\s+)?of\s+)?{_MONTH}(?!\s+(?:be|have|not|work)\b|\s+\d\d?(?:st|nd|rd|th)){_YEAR}",
    rf"{_LEAD}{_MONTH}(?:[./-]?\s*|,\s*(?=\d\d?[snrt]))(?:the\s+)?(?!(?<=may\s)(?:first|second)\s+[a-z]{{3}}){_ANY_NTH}\b(?![:.]\d|\s?[ap]m\b){_YEAR}",
    rf"{_LEAD}(?P<day>[0-3]?\d)/(?P<month>[0-3]?\d)(?:/(?P<year>(?:20)?\d\d))?\b(?![:.]\d|\s?[ap]m\b|/)",
    rf"{_LEAD}{_ANY_NTH}\s+(?:day\s+)?of\s+(?P<next_month>next)\s+month\b",
    rf"\b{_WEEKDAY},?\s+the\s+(?P<day>{ORDINAL})\b",
    rf"{_LEAD}{_NTH}\b(?!\s+(?:floor|time|birthday|bday|ave|avenue|st|street|place|round|year|date|anniversary)\b)",
)
_FIXED_DAYS = {
    r"new\s+year['’]?s\s+eve|nye": (12, 31),
    r"new\s+year['’]?s\s+day": (1, 1),
    r"(?:christmas|xmas)\s+eve": (12, 24),
    r"(?:christmas|xmas)\s+day": (12, 25),
    r"boxing\s+day": (12, 26),
    r"valentine['’]?s\s+day": (2, 14),
    r"on\s+halloween": (10, 31),
}
_SPAN = rf"(?P<count>a|{NUMBER})\s+(?P<unit>day|week|fortnight)s?"
SMALL_HOURS_END = 4
_JUST_PAST = timedelta(days=30)
"""A date this recent is a slip or a memory, and not next year's."""


@dataclass(frozen=True)
class DayMention:
    start: int
    end: int
    day: date | None
    doubt: str | None = None
    rank: int = 1
    """A date outranks a weekday, which outranks a passing "today"."""
    recurs: bool = False
    """A bare weekday, which means next week's once today's hour has gone."""


def spoken(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def _weekday(match: re.Match[str]) -> int:
    return _WEEKDAYS.index(match["weekday"][:3].lower())


def _candidates(match: re.Match[str], now: datetime) -> list[date]:
    """The real dates that the match could mean, likeliest first."""
    today, day = now.date(), number(match["day"])
    month, year = match.groupdict().get("month"), match.groupdict().get("year")
    if month is None:
        aheads = [1] if match.groupdict().get("next_month") else range(3)
        months = (divmod(today.year * 12 + today.month - 1 + ahead, 12) for ahead in aheads)
        triples, earliest = [(y, m + 1, day) for y, m in months], today
    else:
        pairs = [(int(month) if month.isdecimal() else _MONTHS.index(month[:3].lower()) + 1, day)]
        if month.isdecimal() and "/" in match[0] and not re.search(r"\d{4}/", match[0]):
            month_first = str(now.tzinfo).startswith(("America/", "US/"))
            pairs.insert(0 if month_first else 1, pairs[0][::-1])
        years = [2000 + int(year) % 100] if year else [today.year, today.year + 1]
        triples, earliest = [(y, m, d) for m, d in pairs for y in years], date.min if year else today - _JUST_PAST
    found = []
    for triple in triples:
        with suppress(ValueError):
            found.append(date(*triple))
    return [each for each in found if each >= earliest]


def _dated(match: re.Match[str], now: datetime) -> DayMention:
    candidates = _candidates(match, now)
    if not candidates:
        return DayMention(*match.span(), None, "That date is not in the calendar: which day do you mean?", rank=2)
    if not match["weekday"]:
        return DayMention(*match.span(), candidates[0], rank=2)
    first = candidates[0]
    for each in candidates:
        if each.weekday() == _weekday(match) and (each == first or each - now.date() < timedelta(days=62)):
            return DayMention(*match.span(), each, rank=2)
    nearest = first + timedelta(days=(_weekday(match) - first.weekday() + 3) % 7 - 3)
    return DayMention(*match.span(), None, f"Do you mean {spoken(nearest)} or {spoken(first)}?", rank=2)


def _named(match: re.Match[str], today: date, planned: date | None) -> DayMention:
    weekday, which = _weekday(match), " ".join(f"{match['before'] or ''} {match['after'] or ''}".lower().split())
    coming = today + timedelta(days=(weekday - today.weekday()) % 7)
    if "last" in which:
        day = coming - timedelta(days=7)
    elif which.startswith(("week", "after next")):
        day = coming + timedelta(days=7)
    elif "next" in which:
        day = today + timedelta(days=7 - today.weekday() + weekday)
    elif planned and not which:
        # "Friday instead" of a Saturday three weeks off is the Friday of that week.
        # Sunday and Monday are neighbours, though their weeks differ.
        apart = weekday - planned.weekday()
        day = max(coming, planned + timedelta(days={6: -1, -6: 1}.get(apart, apart)))
    else:
        return DayMention(*match.span(), coming, recurs=not which)
    return DayMention(*match.span(), day)


def _nth_weekday(match: re.Match[str], today: date) -> date | None:
    """As in "the last Friday of March"."""
    ahead = (
        (_MONTHS.index(match["month"][:3].lower()) + 1 - today.month) % 12 if match["month"] else bool(match["next"])
    )
    for months in (ahead, ahead + (12 if match["month"] else 1)):
        year, month = divmod(today.year * 12 + today.month - 1 + months, 12)
        days = [date(year, month + 1, 1) + timedelta(days=n) for n in range(31)]
        days = [day for day in days if day.month == month + 1 and day.weekday() == _weekday(match)]
        if (day := days[-1 if match["nth"].lower() == "last" else number(match["nth"]) - 1]) >= today:
            return day
    return None


def find_days(scanner: Scanner, now: datetime, planned: date | None) -> Iterator[DayMention]:
    """A day may be counted from another: "two weeks from Friday"."""
    text = scanner.text
    for mention in _find_days(scanner, now, planned):
        counted = re.search(rf"\b{_SPAN}\s+(?:from|after|on|(?P<back>before))\s+$", text[: mention.start], re.I | re.A)
        if counted and mention.day:
            scanner.blank(*counted.span())
            day = mention.day + _length(counted) * (-1 if counted["back"] else 1)
            yield replace(mention, start=counted.start(), day=day, rank=2, recurs=False)
        else:
            yield mention


def _find_days(scanner: Scanner, now: datetime, planned: date | None) -> Iterator[DayMention]:
    today = now.date()
    for match in scanner.take(
        rf"""\b(?:the\s+)?(?P<nth>first|second|third|fourth|last|[1-4])(?:st|nd|rd|th)?\s+{_WEEKDAY}
        \s+(?:of|in)\s+(?:{_MONTH}|(?:the|this|(?P<next>next))\s+month\b)"""
    ):
        yield DayMention(*match.span(), _nth_weekday(match, today), rank=2)
    for words, (month, nth) in _FIXED_DAYS.items():
        for match in scanner.take(rf"\b(?:{words})\b"):
            yield DayMention(*match.span(), date(today.year + ((month, nth) < (today.month, today.day)), month, nth))
    for pattern in _DATES:
        for match in scanner.take(pattern):
            if "/" not in match[0] or _candidates(match, now):
                yield _dated(match, now)
    # In "sat 20" the number is the date if the calendar agrees, and otherwise an hour.
    for match in list(
        re.finditer(
            rf"\b{_WEEKDAY}\s+(?P<day>1[3-9]|2\d|3[01])\b(?![:.]\d|\s?(?:h|uhr|of\s+us|people|pax|ppl)\b)",
            scanner.text,
            re.I | re.A,
        )
    ):
        if (dated := _dated(match, now)).day:
            scanner.blank(*match.span())
            yield dated
    for match in scanner.take(
        rf"""\b(?<!['’])(?!(?<=\bthe\s)sun\b|(?<=\bi\s)sat\b|sat\s+(?:down|next\s+to)\b)
        (?P<before>(?:this\s+coming|this|next\s+week,?(?:\s+on)?|next|last)\s+)?
        {_WEEKDAY}(?P<after>,?\s+(?:(?:of\s+)?next\s+week|after\s+next|week)\b)?"""
    ):
        yield _named(match, today, planned)
    for match in scanner.take(r"\b(?P<after>(?:the\s+)?day\s+after\s+)?(?:tomm?orr?ow|tmrw?|tmw|tomo|tomoz|2moro)\b"):
        day = today + timedelta(days=2 if match["after"] else 1)
        if now.hour < SMALL_HOURS_END:
            doubt = f"It's past midnight: do you mean {spoken(day - timedelta(days=1))} or {spoken(day)}?"
            yield DayMention(*match.span(), None, doubt)
        else:
            yield DayMention(*match.span(), day)
    for match in scanner.take(r"\b(?:tonight|tonite|2nite|tn|this\s+(?:evening|afternoon|arvo))\b"):
        yield DayMention(*match.span(), today)
    for match in scanner.take(r"\b(?:today|tdy|(?P<past>yesterday|last\s+night))\b"):
        yield DayMention(*match.span(), today - timedelta(days=bool(match["past"])), rank=0)
    for pattern in (rf"\b(?:in\s+)?{_SPAN}\s+from\s+now\b", rf"\bin\s+{_SPAN}\b"):
        for match in scanner.take(pattern):
            yield DayMention(*match.span(), today + _length(match), rank=0)
    if planned:
        for match in scanner.take(
            rf"""\b(?:(?P<verb>push|move|bump|delay|postpone|shift|put|knock)\w*\s+(?:(?:it|this|back|by)\s+)*)?
            (?P<count>a|the|{NUMBER})\s+(?P<unit>day|week|fortnight)s?\b
            (?:\s+(?:(?P<back>earlier|before|sooner)|later|after)\b|(?(verb)|(?!)))"""
        ):
            yield DayMention(*match.span(), planned + _length(match) * (-1 if match["back"] else 1))
        for match in scanner.take(r"\b(?:same\s+(?:time|day),?\s+(?:but\s+)?(?:next|the\s+following)\s+week)\b"):
            yield DayMention(*match.span(), planned + timedelta(days=7))


def _length(match: re.Match[str]) -> timedelta:
    return timedelta(days=number(match["count"]) * {"day": 1, "week": 7, "fortnight": 14}[match["unit"].lower()])

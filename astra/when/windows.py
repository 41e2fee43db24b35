"""Turns "wed or thu after 7" into the stretches of time that somebody can or cannot make."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from pydantic import BaseModel

from astra.when.days import find_days
from astra.when.times import TimeMention, find_times, usual_hour, wall_time
from astra.when.words import TAKEN, Scanner

FURTHEST = timedelta(days=42)

_PARTS_OF_DAY = {
    "morning": (time(6), time(11, 59)),
    "lunch": (time(12), time(14)),
    "afternoon|arvo": (time(12), time(16, 59)),
    "daytime|during the day": (time(6), time(16, 59)),
    "evening|night|tonight|after work": (time(17), time.max),
    "all day|any ?time": (time.min, time.max),
}
_FROM = re.compile(r"\b(?:after|from|past|since|later than|between|finish\w*|done|off|out)\W+(?:\w+\W+){0,2}$", re.I)
_UP_TO = re.compile(r"\b(?:before|until|til+|by|up to|earlier than)\W+(?:(?:about|around|like)\W+)?$", re.I)
_BOUND = re.compile(r"\b(?:after|before|from|until|til+|by|than)(?=\s+\d)", re.I)
_ONWARDS = re.compile(r"\s*(?:\+|on(?:wards?)?\s*$|onwards?\b|(?:or|and) (?:later|after)\b)", re.I)
_THROUGH = re.compile(r"\s*(?:[-–]|to|through|thru|until|til+)\s*", re.I)
_BUT = re.compile(r"\b(?:except(?:\s+for)?|apart\s+from|other\s+than|but(?:\s+not)?|just\s+not)\b", re.I)
_CLOCK = r"(\d\d?(?:[:.]\d\d)?(?:\s?[ap]m)?)"
_HOURS_RANGE = rf"(?<![\w:./-]){_CLOCK}\s?(?:[-–]|to|(?<=between\s\d\s)and|til+|until)\s?{_CLOCK}(?![\w/-])"


class Window(BaseModel, frozen=True):
    can: bool
    days: tuple[date, ...] = ()
    """None of them means every day."""
    hours: tuple[time, time] | None = None
    """The first and the last start that it covers."""

    def covers(self, day: date, at: time | None) -> bool:
        in_hours = self.hours is None or (at is not None and self.hours[0] <= at <= self.hours[1])
        return in_hours and (not self.days or day in self.days)


def _run(first: date, last: date) -> list[date]:
    return [first + timedelta(days=n) for n in range(min(last - first, FURTHEST).days + 1)]


def _named_days(scanner: Scanner, text: str, now: datetime, planned: date | None) -> set[date]:
    if re.search(r"\bnext\s+week\b", text, re.I):  # in "monday to wednesday next week" it goes for both
        planned = now.date() + timedelta(days=10 - now.weekday())
    named = sorted((one for one in find_days(scanner, now, planned) if one.day), key=lambda one: one.start)
    days = {one.day for one in named if one.day}
    for first, last in pairwise(named):
        if first.day and last.day and _THROUGH.fullmatch(text[first.end : last.start]):
            days |= set(_run(first.day, last.day + timedelta(days=7 * (last.day < first.day))))
    if len(named) == 1 and (day := named[0].day):
        before = text[: named[0].start]
        if _UP_TO.search(before):
            return set(_run(now.date(), day - timedelta(days=not re.search(r"til+\W+$", before, re.I))))
        if after := re.search(r"\b(?:(after)|from)\W+$", before, re.I):
            return set(_run(day + timedelta(days=bool(after[1])), day + timedelta(days=7)))
    return days


def _periods(scanner: Scanner, now: datetime, planned: date | None) -> Iterator[date]:
    today = now.date()
    for match in scanner.take(r"\b(?:(this|that|next|all|the)\s+)?(week\s?(?:day|night)s?|weekends?|wknd|week)\b"):
        which, what = (match[1] or "").lower(), match[2].lower()
        anchor = today if which in ("this", "next") else planned or today
        monday = anchor - timedelta(days=anchor.weekday() - 7 * (which == "next"))
        weekdays = range(5, 7) if what.startswith(("weekend", "wknd")) else range(7 if what == "week" else 5)
        days = _run(today, today + FURTHEST) if what.endswith("s") else _run(monday, monday + timedelta(days=6))
        yield from (day for day in days if day.weekday() in weekdays and day >= today)


def _minute_before(at: time) -> time:
    return (datetime.combine(date.max, max(at, time(0, 1))) - timedelta(minutes=1)).time()


def _range_of_hours(scanner: Scanner, usual: float) -> tuple[time, time] | None:
    for match in scanner.take(_HOURS_RANGE):
        ends = [next(find_times(Scanner(f"at {side}"), after_iso_date=False), None) for side in match.groups()]
        if ends[0] and ends[1]:
            last = wall_time(ends[1], usual)
            first = wall_time(ends[0], last.hour)
            first = first.replace(hour=first.hour - 12) if first > last and first.hour >= 12 and last.hour else first
            return first, _minute_before(last) if last > first else time.max
    return None


def _bounds(mentions: list[TimeMention], text: str, usual: float) -> tuple[list[time], tuple[time, time] | None]:
    """The exact times that are named, and the stretch that "after" and "before" mark out."""
    exact, first, last = [], None, None
    for mention in mentions:
        at, before = wall_time(mention, usual), text[: mention.start]
        if _UP_TO.search(before):
            last = _minute_before(at)
        elif _FROM.search(before) or _ONWARDS.match(text, mention.end):
            first = at
        else:
            exact.append(at)
    return exact, (first or time.min, last or time.max) if first or last else None


def _windows(text: str, now: datetime, can: bool, activity: str | None, planned: date | None) -> list[Window]:
    scanner, usual = Scanner(text), usual_hour(text, activity, None)
    days = tuple(sorted(_named_days(scanner, text, now, planned) | set(_periods(scanner, now, planned))))
    stretch = _range_of_hours(scanner, usual)
    scanner.text = re.sub(r"(?<=\d)\+", TAKEN, scanner.text)  # here "7+" is a time, and not a head count
    scanner.text = _BOUND.sub(lambda word: "at".rjust(len(word[0])), scanner.text)  # and so is "before 7"
    exact, bounded = _bounds(list(find_times(scanner, after_iso_date=False)), text, usual)
    parts = [hours for words, hours in _PARTS_OF_DAY.items() if re.search(rf"\b(?:{words})s?\b", text, re.I)]
    stretch = stretch or bounded or ((parts[0][0], parts[-1][1]) if parts and not exact else None)
    if not (days or stretch or exact or re.search(r"\b(?:any|every|whenever|either|both|all)", text, re.I)):
        return []

    windows = [Window(can=can, days=days, hours=(at, at)) for at in exact]
    if stretch:
        windows.append(Window(can=can, days=days, hours=stretch))
    if can and stretch:  # whoever offers some hours is not offering the others
        windows.insert(0, Window(can=False, days=days, hours=(time.min, time.max)))
    others = [Window(can=False)] if can and days and re.search(r"\b(?:only|just)\b", text, re.I) else []
    return others + (windows or [Window(can=can, days=days)])


def resolve_windows(
    text: str, now: datetime, *, can: bool, activity: str | None = None, day: date | None = None
) -> tuple[Window, ...]:
    """What it means that somebody `can` or cannot make the times in `text`. Empty if it names none."""
    rule, *exceptions = _BUT.split(text, maxsplit=1)
    windows = _windows(rule, now, can, activity, day)
    for exception in exceptions:
        narrows = windows and windows[-1].days and re.match(r"\W*(?:only|after|before|from)\b", exception, re.I)
        if narrows:  # "thursday but only after 8"
            return tuple(_windows(f"{rule} {re.sub(r'(?i)only', '', exception)}", now, can, activity, day))
        windows += _windows(exception, now, not can, activity, day)
    return tuple(windows)

"""Turns "fri 7ish" or "an hour later" into a day and a wall time. Both tiers use it; no model does date arithmetic."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal, TypeVar

from astra.links import link_spans
from astra.when.days import DayMention, find_days
from astra.when.times import Shift, TimeMention, find_shifts, find_times
from astra.when.words import Scanner

__all__ = ["When", "is_weekly", "resolve_when", "when_spans"]

_Mention = TypeVar("_Mention", DayMention, TimeMention)

# "7" is whichever seven o'clock lies nearer to the usual hour.
_PART_OF_DAY = {r"morning": 7.0, r"afternoon|arvo": 15.0, r"evening|night|tonight|tonite": 20.0}
_MEALS = {r"breakfast|brekkie|sunrise": 8.0, r"brunch": 11.0, r"lunch": 13.0, r"dinner|supper": 19.5}
_OUTINGS = {
    r"coffee|hike|hiking|walk|run|parkrun|golf|yoga|swim|dim sum|yum cha|market": 12.0,
    r"drinks?|pub|pints?|beers?|cocktails?|bar|karaoke|party|gig|club|clubbing|movie|film|cinema": 20.0,
}
_USUAL_HOUR = 15.75

_SET_ASIDE = re.compile(
    r"\b(?:not|instead\s+of|rather\s+than|til+|until|by|before|since|past|except|can(?:['’]?t|not)(?:\s+do|\s+make)?)"
    r"\s+(?:(?:on|at)\s+)?$",
    re.IGNORECASE,
)
_WEEKLY = re.compile(
    r"\b(?:weekly|(?:every|each)\s+(?:week|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days)\b",
    re.IGNORECASE,
)
_EITHER = re.compile(r"[\s,]*(?:or|/)\s*(?:(?:on|at|maybe)\s+)?", re.IGNORECASE)


@dataclass(frozen=True)
class When:
    """Only what the text gives."""

    day: date | None = None
    at: time | None = None
    doubt: str | None = None
    """A short question for the chat. The field in doubt is None."""


def _scan(text: str, now: datetime, day: date | None) -> tuple[list[DayMention], list[Shift], list[TimeMention]]:
    scanner = Scanner(text)
    for start, end, _ in link_spans(text):
        scanner.blank(start, end)
    days = list(find_days(scanner, now, day))
    shifts = list(find_shifts(scanner))
    return days, shifts, list(find_times(scanner, after_iso_date=bool(re.search(r"\d{4}-\d\d-\d\d[T ]\d\d:", text))))


def when_spans(text: str) -> list[tuple[int, int, Literal["day", "past", "time", "shift"]]]:
    """Where the text speaks of days and times, whatever they resolve to."""
    any_noon = datetime(2000, 1, 1, 12)
    days, shifts, times = _scan(text, any_noon, any_noon.date())
    spans: list[tuple[int, int, Literal["day", "past", "time", "shift"]]] = []
    spans += [(each.start, each.end, "past" if each.day and each.day < any_noon.date() else "day") for each in days]
    spans += [(each.start, each.end, "shift") for each in shifts]
    spans += [(each.start, each.end, "time") for each in times]
    return sorted(spans)


def is_weekly(text: str) -> bool:
    return bool(_WEEKLY.search(text))


def _meant(mentions: Sequence[_Mention], text: str, unchanged: Sequence[_Mention]) -> _Mention | None:
    """The one that the speaker puts forward: in "7 is full, so 8?" the one that is not the plan's already."""
    ordered = sorted(mentions, key=lambda each: each.start)
    ordered = [each for each in ordered if not _SET_ASIDE.search(text[max(0, each.start - 30) : each.start])]
    if any(_EITHER.fullmatch(text[a.end : b.start]) for a, b in itertools.pairwise(ordered)):
        return None
    return max(ordered, key=lambda each: (each not in unchanged, each.rank), default=None)


def _usual_hour(text: str, activity: str | None, at: time | None) -> float:
    def lookup(table: dict[str, float], where: str) -> float | None:
        return next((hour for words, hour in table.items() if re.search(rf"\b(?:{words})\b", where, re.I)), None)

    return (
        lookup(_PART_OF_DAY | _MEALS, text)
        or (at and at.hour + at.minute / 60)
        or lookup(_PART_OF_DAY | _MEALS | _OUTINGS, f"{activity or ''} {text}")
        or _USUAL_HOUR
    )


def _wall_time(mention: TimeMention, usual_hour: float) -> time:
    minutes = mention.minutes
    # Friends do not meet before six in the morning without saying so.
    if not mention.exact and ((minutes < 360 and usual_hour > 7) or minutes / 60 + 6 <= usual_hour or minutes < 60):
        minutes += 720
    return time(*divmod(minutes, 60))


def resolve_when(
    text: str, now: datetime, *, activity: str | None = None, day: date | None = None, at: time | None = None
) -> When:
    """Read `text` as said at `now`, in the chat's zone. `activity`, `day` and `at` are the plan's as it stands."""
    days, shifts, times = _scan(text, now, day)
    usual_hour = _usual_hour(text, activity, at)
    days = [each for each in days if each.rank] or days
    named = _meant(days, text, [each for each in days if each.day == day])
    clock = _meant(times, text, [each for each in times if _wall_time(each, usual_hour) == at])
    new_day, doubt = (named.day, named.doubt) if named else (None, None)
    new_at = _wall_time(clock, usual_hour) if clock else None

    if shifts and new_at in (None, at):
        shift = shifts[0]
        if shift.from_now:
            moved = datetime.fromtimestamp(now.timestamp() + shift.by.total_seconds(), now.tzinfo)
            return When(moved.date(), time(moved.hour, moved.minute))
        if at is None:
            return When(new_day, None, doubt or "What time should it be?")
        before = datetime.combine(new_day or day or now.date(), at)
        moved = before + shift.by
        return When(moved.date() if day and moved.date() != before.date() else new_day, moved.time(), doubt)

    if clock and new_at and (new_day or day) == now.date() and new_at < now.time():
        if named and named.recurs:
            new_day = now.date() + timedelta(days=7)
        elif not clock.exact and new_at.hour < 12 and usual_hour == _USUAL_HOUR:
            new_at = new_at.replace(hour=new_at.hour + 12)
    return When(new_day, new_at, doubt)

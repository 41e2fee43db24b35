"""Turns "fri 7ish" or "an hour later" into a day and a wall time. Both tiers use it; no model does date arithmetic."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, TypeVar

from astra.links import link_spans
from astra.when.days import SMALL_HOURS_END, DayMention, find_days, spoken
from astra.when.times import ANY_HOUR, Shift, TimeMention, find_shifts, find_times, usual_hour, wall_time
from astra.when.words import Scanner

__all__ = ["When", "is_weekly", "resolve_when", "when_spans"]

_Mention = TypeVar("_Mention", DayMention, TimeMention)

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
_NIGHT = re.compile(r"night\b|nite\b|\btn\b|\bevening\b", re.IGNORECASE)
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


def resolve_when(
    text: str, now: datetime, *, activity: str | None = None, day: date | None = None, at: time | None = None
) -> When:
    """Read `text` as said at `now`, in the chat's zone. `activity`, `day` and `at` are the plan's as it stands."""
    when = _read(text, now, activity, day, at)
    on, clock = when.day or day, when.at or at
    if (
        (when.day or when.at)
        and on
        and clock
        and not when.doubt
        and _is_skipped(datetime.combine(on, clock, now.tzinfo))
    ):
        return When(when.day, None, f"The clocks go forward on {spoken(on)} and skip that time: when should it be?")
    return when


def _is_skipped(wall: datetime) -> bool:
    return wall.astimezone(UTC).astimezone(wall.tzinfo).time() != wall.time()


def _night_of(when: When, text: str, now: datetime, day: date | None, at: time | None) -> date | None:
    """The small hours belong to the evening before: "friday midnight" is Saturday's first minute."""
    if when.at is None:
        return when.day
    late, was_late = when.at.hour < SMALL_HOURS_END, at is not None and at.hour < SMALL_HOURS_END
    if when.day:
        still_tonight = when.day == now.date() and now.hour < SMALL_HOURS_END and when.at > now.time()
        return when.day + timedelta(days=late and bool(_NIGHT.search(text)) and not still_tonight)
    if day and late != was_late and (late or when.at.hour >= 18):
        return day + timedelta(days=1 if late else -1)
    return None


def _read(text: str, now: datetime, activity: str | None, day: date | None, at: time | None) -> When:
    days, shifts, times = _scan(text, now, day)
    usual = usual_hour(text, activity, at)
    days = [each for each in days if each.rank] or days
    named = _meant(days, text, [each for each in days if each.day == day])
    clock = _meant(times, text, [each for each in times if wall_time(each, usual) == at])
    new_day, doubt = (named.day, named.doubt) if named else (None, None)
    new_at = wall_time(clock, usual) if clock else None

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

    if not doubt:
        new_day = _night_of(When(new_day, new_at), text, now, day, at)
    if clock and new_at and (new_day or day) == now.date() and new_at < now.time():
        if named and named.recurs:
            new_day = now.date() + timedelta(days=7)
        elif not clock.exact and new_at.hour < 12 and usual == ANY_HOUR:
            new_at = new_at.replace(hour=new_at.hour + 12)
    return When(new_day, new_at, doubt)

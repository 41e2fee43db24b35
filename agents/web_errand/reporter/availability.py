"""The starts that a page shows to be free."""

import re
from datetime import date, datetime, time

from astra.agents.web_errand.attempt import Attempt
from astra.bookings import Outcome
from astra.tools.browser.page import Control
from astra.tools.browser.reading.choices import is_free
from astra.tools.browser.reading.notation import times_in, times_of

MOST_ALTERNATIVES = 6


def alternatives(attempt: Attempt) -> list[datetime]:
    """The free starts that are closest to the wanted one, after the venue has refused it."""
    form, start, day = attempt.form, attempt.job.details.start, attempt.chosen.date
    offered = _slots(attempt)
    for field in form.fields("time"):
        if start.time() not in (free := _options(attempt, field)):  # else the list says nothing of what is free
            offered += [(day, moment) for moment in free]
    for said in attempt.news():
        if said.alert and not re.search(r"\b(from|between)\b", said.text):
            offered += [(form.dates.one(said.text) or day, moment) for moment in times_in(said.text)]
    offered += [(day, moment) for moment in times_in(attempt.gate.declined or "")]
    starts = {datetime.combine(on, at) for on, at in offered if on} - {start}
    return sorted(sorted(starts, key=lambda other: abs(other - start))[:MOST_ALTERNATIVES])


def availability(attempt: Attempt, *, is_refused: bool) -> Outcome:
    """The end of a `check`. `is_refused` says that the site has shown the day or time to be full."""
    form, start = attempt.form, attempt.job.details.start
    field = None if form.slots else form.field("time")
    times = _options(attempt, field) if field else [at for on, at in _slots(attempt) if on in (None, start.date())]
    if any(facet != "time" for facet in attempt.chosen.differences(attempt.wanted)) or (
        is_refused and attempt.chosen.date is None and not any(slot.day for slot in form.slots)
    ):
        times = []  # they are for another day or party
    starts = sorted({datetime.combine(start.date(), moment) for moment in times})
    if not starts and not is_refused:
        return Outcome(status="needs_person", reason="The venue's site does not show its free times.")
    if start not in starts:
        reason = f"The venue has nothing free at {start:%H:%M} that day."
        return Outcome(status="unavailable", reason=reason, alternatives=starts)
    if _is_fixed_list(attempt):
        reason = f"The venue's form lists {start:%H:%M}, but says only on booking whether it is free."
        return Outcome(status="listed", reason=reason, alternatives=starts)
    return Outcome(status="free", reason=f"The venue has {start:%H:%M} free that day.", alternatives=starts)


def _is_fixed_list(attempt: Attempt) -> bool:
    """Whether the times are just the ones that the form had before it was given a day, with none struck out."""
    times = attempt.form.listed_times
    is_unasked = attempt.times_at_first is None and attempt.gate.requests == attempt.requests_before_day
    return all(free for _, free in times) and (times == attempt.times_at_first or is_unasked)


def _slots(attempt: Attempt) -> list[tuple[date | None, time]]:
    return [
        (slot.day or attempt.chosen.date, slot.time)
        for slot in attempt.form.slots
        if slot.free and slot.holds(attempt.job.details.party)
    ]


def _options(attempt: Attempt, field: Control) -> list[time]:
    moments = zip(field.options, times_of([option.label for option in field.options]), strict=True)
    return [at for option, at in moments if at and not option.disabled and is_free(option.label, attempt.form.dates)]

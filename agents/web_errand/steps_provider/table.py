"""Steps that set the party, the day and the time, whatever kind of control the site uses for each."""

import re
from collections.abc import Sequence
from datetime import date

from astra.agents.web_errand.attempt import Attempt
from astra.agents.web_errand.schemas import Obstacle, Step
from astra.agents.web_errand.steps_provider.guest import is_rejected
from astra.tools.browser.page import Control, Option
from astra.tools.browser.reading.choices import is_free
from astra.tools.browser.reading.fields import button_kind
from astra.tools.browser.reading.meaning import meaning
from astra.tools.browser.reading.notation import capacity_of, count_of, times_in, times_of
from astra.tools.browser.reading.statements import statements

ARROW_REACH = 24
MOST_PAGING = 30


class Stuck(Exception):
    def __init__(self, obstacle: Obstacle, reason: str) -> None:
        super().__init__(reason)
        self.obstacle = obstacle


def set_table(attempt: Attempt) -> list[Step]:
    """The steps for the first facet that is not yet as wanted, since each may change what is offered for the next."""
    for stage in (_set_party, _set_day, _set_time):
        if steps := [step for step in stage(attempt) if not attempt.is_stale(step)]:
            return steps
    return []


def _reachable(attempt: Attempt, refs: Sequence[str]) -> list[Control]:
    return [control for control in attempt.form.controls if control.ref in refs]


def _open(attempt: Attempt, facet: str) -> list[Step]:
    closed = [
        c for c in attempt.form.openers(facet) if not c.expanded and not c.disabled and attempt.times_taken(c) < 2
    ]
    return [step for step in map(Step.on, closed) if not attempt.is_stale(step)][:1]


def _select(field: Control, options: Sequence[Option], otherwise: Stuck) -> list[Step]:
    if not (usable := [option for option in options if not option.disabled]):
        raise otherwise
    return [Step.on(field, "select", usable[0].label)] if field.value != usable[0].label else []


def _set_party(attempt: Attempt) -> list[Step]:
    form, party = attempt.form, attempt.job.details.party
    if attempt.chosen.party == party:
        return []
    too_many = Stuck("needs_person", f"The venue's site does not take a party of {party}: ask them directly.")
    field = form.field("party")
    if field and field.options:
        same = [option for option in field.options if count_of(option.label) == party]
        spans = [option for option in field.options if party in (capacity_of(option.label) or ())]
        return _select(
            field, same or [option for option in spans if len(capacity_of(option.label) or ()) < 20], too_many
        )
    if field and field.takes_text and attempt.times_taken(field) < 2:
        if field.most is not None and party > field.most:
            raise too_many
        return [Step.on(field, "fill", str(party))]
    if (stepper := form.stepper) and not stepper.more.covered:
        step = Step.on(
            button := stepper.more if party > stepper.value else stepper.fewer,
            times=min(24, abs(party - stepper.value)),
        )
        if button.disabled or attempt.times_taken(button) > abs(party - stepper.value) + party:
            raise too_many
        return [step]
    if sizes := _reachable(attempt, list(form.sizes)):
        if exact := [control for control in sizes if form.sizes[control.ref] == party and not control.disabled]:
            return [Step.on(exact[0])]
        larger = [Step.on(b) for b in form.buttons() if not b.href and party in (capacity_of(b.name) or ())]
        larger += [Step.on(b) for b in form.buttons("more", "later") if not form.turns_calendar(b) and not form.days]
        return _open(attempt, "party") or _fresh(attempt, larger) or _raise(too_many)
    return _open(attempt, "party")


def _fresh(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """The first of several ways that has not been tried."""
    return [step for step in steps if not attempt.is_stale(step)][:1]


def _raise(stuck: Stuck) -> list[Step]:
    raise stuck


def _set_day(attempt: Attempt) -> list[Step]:
    form, start = attempt.form, attempt.job.details.start
    day = start.date()
    closed = Stuck("unavailable", "The venue takes no bookings on that day.")
    field = form.field("date")
    if field and field.input == "datetime-local":
        return [Step.on(field, "fill", value)] if field.value != (value := f"{start:%Y-%m-%dT%H:%M}") else []
    lists_sittings = field is not None and bool(field.options) and bool(times_in(field.value))
    if field and field.takes_text and field.input != "date" and field.value and is_rejected(attempt, field):
        return _type_day(attempt, field, again=False)
    if attempt.chosen.date == day and not (lists_sittings and attempt.chosen.time != start.time()):
        return []
    month: dict[str, int | str] = {"year": day.year, "month": day.month}
    if not (form.days or form.field("day")) and (steps := _set_parts(attempt, month, closed)):
        return steps  # the month decides which days are listed
    if field and field.options:
        options = [o for o in field.options if form.dates.one(o.value, o.label) == day]
        return _select(field, [o for o in options if times_in(o.label) in ([], [start.time()])], closed)
    if form.field("day") and form.field("month"):
        return _set_parts(attempt, month, closed) or _set_parts(attempt, {"day": day.day}, closed)
    if field and field.input == "date":
        return [Step.on(field, "fill", day.isoformat())]
    typing = _type_day(attempt, field) if field and field.takes_text else []
    if days := _reachable(attempt, list(form.days)):
        if exact := [control for control in days if form.days[control.ref] == day]:
            return [Step.on(control) for control in exact if not control.disabled][:1] or _raise(closed)
        if steps := _jump_to_month(attempt) or _turn_pages(attempt, days, day) or _set_parts(attempt, month, closed):
            return steps
        if len(days) > 1:
            listed = [form.days[control.ref] for control in days]
            is_shown = min(listed) < day < max(listed) or any(b.disabled for b in form.buttons("later"))
            return typing or _open(attempt, "date") or (_raise(closed) if is_shown else [])
    elif (dated := [slot.control for slot in form.slots if slot.day]) and not field and not form.openers("date"):
        return [] if any(slot.day == day for slot in form.slots) else _turn_pages(attempt, dated, day) or _raise(closed)
    # The calendar comes before typing, since some pickers show what is typed and keep their own date.
    return _open(attempt, "date") or typing or _jump_to_month(attempt) or _turn_days(attempt, closed)


def _jump_to_month(attempt: Attempt) -> list[Step]:
    """Months may be tabs, tiles or sections of their own."""
    form, month = attempt.form, attempt.job.details.start.date().replace(day=1)
    named = {b.ref: form.dates.month(b.name) for b in form.buttons() if len(b.name) < 30 and b.ref not in form.kinds}
    if len(set(named.values()) - {None}) < 2:
        return []
    tabs = [b for b in form.buttons() if named.get(b.ref) == month and not b.expanded and attempt.times_taken(b) < 2]
    return _fresh(attempt, [Step.on(tab) for tab in tabs])


def _type_day(attempt: Attempt, field: Control, *, again: bool = True) -> list[Step]:
    """In the format that the page gives, and otherwise only in spellings that cannot be misread."""
    day = attempt.job.details.start.date()
    spellings = (attempt.form.dates.spell(day, field), day.isoformat(), f"{day.day} {day:%B %Y}", f"{day:%d.%m.%Y}")
    steps = [Step.on(field, "fill", text) for text in spellings if text]
    return [
        step
        for step in steps
        if sum(taken.step == step for taken in attempt.history) <= again and not attempt.is_stale(step)
    ][:1]


def _turn_days(attempt: Attempt, closed: Stuck) -> list[Step]:
    if not attempt.form.day_shown:
        return []
    place, shown = attempt.form.day_shown
    ahead = (attempt.job.details.start.date() - shown).days
    arrows = attempt.form.buttons("later" if ahead > 0 else "earlier")
    arrow = min(arrows, key=lambda arrow: abs(attempt.page.place(arrow) - place), default=None)
    return [Step.on(arrow, times=min(24, abs(ahead)))] if arrow and not arrow.disabled else _raise(closed)


def _turn_pages(attempt: Attempt, cells: list[Control], day: date) -> list[Step]:
    form, page = attempt.form, attempt.page
    shown = sorted(found for cell in cells if (found := form.choice(cell).date))
    if shown[0] < day < shown[-1]:
        return []
    direction = "later" if day > shown[-1] else "earlier"
    first, last = page.place(cells[0]), page.place(cells[-1])
    arrows = [
        button
        for button in form.buttons()
        if first - ARROW_REACH - 31 <= page.place(button) <= last + ARROW_REACH
        and not button.disabled
        and not re.search("year|time", button.name, re.I)
        and (button_kind(button) == direction or _is_bare_arrow(button, direction, page.place(button) < first))
    ]
    arrows.sort(
        key=lambda arrow: (
            arrow.name in "«»" and bool(arrow.name),
            page.place(arrow) > first,
            abs(page.place(arrow) - first),
        )
    )
    if not arrows or sum(taken.step.control == arrows[0].label for taken in attempt.history) > 2 * MOST_PAGING:
        return []
    middle, span = shown[len(shown) // 2], (shown[-1] - shown[0]).days + 1
    if span < 28:
        turns = (
            1
            if "month" in arrows[0].name.lower()
            else min(abs((day - shown[0]).days), abs((day - shown[-1]).days)) // max(span, 7)
        )
    else:
        turns = abs((day.year - middle.year) * 12 + day.month - middle.month) if span <= 42 else 1
    return [Step.on(arrows[0], times=max(1, min(24, turns)))]


def _is_bare_arrow(button: Control, direction: str, above: bool) -> bool:
    """Plain "Next" turns a calendar's page when it is above the days, and a wizard's when it is below."""
    return above and bool(re.match("next|forward" if direction == "later" else "prev|back", button.name, re.I))


def _set_parts(attempt: Attempt, parts: dict[str, int | str], otherwise: Stuck) -> list[Step]:
    """For a date or time that is spread over several fields."""
    steps = []
    for part, value in parts.items():
        if not (field := attempt.form.field(part)):
            continue
        if field.options:
            steps += _select(field, [o for o in field.options if _is_part(attempt, part, o.label, value)], otherwise)
        elif _is_part(attempt, part, field.value, value):
            continue
        elif field.takes_text:
            steps.append(Step.on(field, "fill", str(value).zfill(2)))
        elif not (options := attempt.form.rivals(field)):
            return [*steps, Step.on(field)]
        else:
            fitting = [Step.on(option) for label, option in options.items() if _is_part(attempt, part, label, value)]
            return fitting[:1] or _raise(otherwise)
    return steps


def _is_part(attempt: Attempt, part: str, label: str, value: int | str) -> bool:
    if isinstance(value, str):
        return label.upper().replace(".", "") == value
    if part == "month" and (month := attempt.form.dates.month(label)):
        return month.month == value and (not re.search(r"\d{4}", label) or month.year == attempt.job.details.start.year)
    if part == "hour" and (moment := times_of([label])[0]):
        return moment.hour == value
    return [int(number) for number in re.findall(r"\d+", label)] == [value]


def _set_time(attempt: Attempt) -> list[Step]:
    form, start = attempt.form, attempt.job.details.start
    full = Stuck("unavailable", f"The venue has nothing free at {start:%H:%M} that day.")
    if attempt.chosen.time == start.time() or attempt.chosen.date not in (None, start.date()):
        return []
    if attempt.chosen.date is None and form.days and not any(slot.day for slot in form.slots):
        return []  # the times are some other day's
    searches = any(not button.href for button in form.buttons("search"))
    field = form.field("time")
    if field and not field.disabled and (steps := _set_time_field(attempt, field, searches, full)):
        return steps
    if form.field("hour"):
        half = form.field("meridiem")
        hour = (start.hour % 12 or 12) if half else start.hour
        return _set_parts(attempt, {"hour": hour, "minute": start.minute, "meridiem": f"{start:%p}"}, full)
    slots = [slot for slot in form.slots if slot.control in form.controls]
    if searches and (attempt.edited or not (slots or attempt.history)):
        return [] if slots else _open(attempt, "time")
    exact = [slot for slot in slots if slot.time == start.time() and slot.day in (None, start.date())]
    exact = [slot for slot in exact if slot.holds(attempt.job.details.party)]
    if free := [Step.on(slot.control) for slot in exact if slot.free]:
        return (
            free[::-1][:1]
            if any(slot.control.role == "option" for slot in exact)
            else [step for step in free if not attempt.is_stale(step)][:1]
        )
    if not exact and (steps := _open(attempt, "time") or _show_more(attempt)):
        return steps
    if slots and (attempt.chosen.date or any(slot.day for slot in slots)):
        raise full
    if (
        attempt.chosen.date
        and not field
        and any(said.kind == "full" for said in statements(attempt.page.lines, form.dates))
    ):
        raise full
    return []


def _set_time_field(attempt: Attempt, field: Control, searches: bool, full: Stuck) -> list[Step]:
    wanted = attempt.job.details.start.time()
    if field.input == "select":
        timed = [(o, t) for o, t in zip(field.options, times_of([o.label for o in field.options]), strict=True) if t]
        exact = [option for option, moment in timed if moment == wanted and is_free(option.label, attempt.form.dates)]
        if not timed:
            return []
        if not exact and searches:  # the field only says roughly where to look
            exact = [
                min(timed, key=lambda entry: abs((entry[1].hour - wanted.hour) * 60 + entry[1].minute - wanted.minute))[
                    0
                ]
            ]
        return _select(field, exact, full)
    if field.takes_text and field.input != "time" and not attempt.times_taken(field):
        return [Step.on(field)]  # it may have a list of its own
    if field.takes_text and attempt.times_taken(field) < 3 and (field.input == "time" or not attempt.form.slots):
        twelve = field.input != "time" and re.search(
            r"[ap]\.?m\b", f"{field.placeholder} {field.value} {field.help}", re.I
        )
        return [Step.on(field, "fill", f"{wanted:%I:%M %p}".lstrip("0") if twelve else f"{wanted:%H:%M}")]
    return []


def _show_more(attempt: Attempt) -> list[Step]:
    """Times may be behind "later", or on another tab."""
    form = attempt.form
    pagers = [
        b
        for b in form.buttons("later", "earlier", "more")
        if b.name
        and not re.search(r"month|week|day|date|^\W+$", b.name, re.I)
        and not form.turns_calendar(b)
        and (button_kind(b) != "more" or b.name.lower().strip(" .…+") == "more")  # not a stepper
    ]
    tabs = [
        b
        for b in form.buttons()
        if (b.role == "tab" or (b.opens and not b.expanded))
        and not b.chosen
        and b.zone == "main"
        and meaning("option", b.name) == "other"
        and not any(b in form.openers(facet) for facet in ("date", "party"))
    ]
    untried = [b for b in pagers if attempt.times_taken(b) < 4] + [b for b in tabs if not attempt.times_taken(b)]
    steps = [Step.on(button) for button in untried if not button.disabled] if form.slots else []
    return [step for step in steps if not attempt.is_stale(step)][:1]

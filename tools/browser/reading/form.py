"""A page read as a booking form: which controls set the day, time and party, and what they are set to."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import cached_property

from astra.tools.browser.page import Control, Page
from astra.tools.browser.reading.choices import find_days, find_sizes, find_slots, find_stepper
from astra.tools.browser.reading.fields import PERSONAL, button_kind, field_kind, kind_of_value
from astra.tools.browser.reading.meaning import likeness, meaning
from astra.tools.browser.reading.notation import Dates, count_of, times_in, times_of

FACETS = ("party", "date", "time")
PARTS = ("day", "month", "year", "hour", "minute", "meridiem")


@dataclass(frozen=True)
class Table:
    """A day, time and party size, each None where it is not known."""

    date: dt.date | None = None
    time: dt.time | None = None
    party: int | None = None

    def over(self, older: "Table") -> "Table":
        return Table(
            self.date or older.date, self.time or older.time, older.party if self.party is None else self.party
        )

    def differences(self, wanted: "Table") -> list[str]:
        return [facet for facet in FACETS if getattr(self, facet) not in (None, getattr(wanted, facet))]


class Form:
    def __init__(self, page: Page, near: dt.datetime) -> None:
        self.page = page
        self.dates = Dates(page, near.date())
        self.slots = find_slots(page, self.dates)
        self.days = find_days(page, self.dates)
        self.sizes = find_sizes(page, {*self.days, *(slot.control.ref for slot in self.slots)})
        self.stepper = find_stepper(page)
        self.kinds = {c.ref: field_kind(c, self.dates) for c in page.controls if c.is_field}
        if self.days:  # a calendar's own month and year pickers do not hold the date
            self.kinds = {
                ref: "paging" if kind in ("month", "year") and "day" not in self.kinds.values() else kind
                for ref, kind in self.kinds.items()
            }
        has_time_field = "time" in self.kinds.values()
        if has_time_field and len(self.slots) == 1 and len(self.slots[0].control.name) > 12:
            self.slots = []  # an advert for an event, more likely than the one time left

    @cached_property
    def controls(self) -> list[Control]:
        """Those that can be reached and may belong to a booking: not a newsletter's, a search's or a sign-in's."""
        aside = {c.form for c in self.page.controls if c.submits and button_kind(c) in ("aside", "sign_in")}
        aside -= {c.form for c in self.page.controls if c.submits and button_kind(c) not in ("aside", "sign_in")}
        aside -= {c.form for c in self.page.controls if self.kinds.get(c.ref) in FACETS}
        return [
            c
            for c in self.page.controls
            if not c.covered and c.form not in aside and (c.zone == "main" or not (c.is_field or c.is_toggle))
        ]

    def fields(self, *kinds: str) -> list[Control]:
        return [control for control in self.controls if self.kinds.get(control.ref) in kinds]

    def field(self, kind: str) -> Control | None:
        return next(iter(self.fields(kind)), None)

    def buttons(self, *kinds: str) -> list[Control]:
        """Links too, but none that picks a day, time or size."""
        return [c for c in self._buttons if not kinds or button_kind(c) in kinds]

    @cached_property
    def _buttons(self) -> list[Control]:
        steps = (self.stepper.more, self.stepper.fewer) if self.stepper else ()
        return [c for c in self.controls if not (c.is_field or c.is_toggle or c in steps or self.choice(c) != Table())]

    def choice(self, control: Control) -> Table:
        """What clicking the control would pick."""
        slot = next((slot for slot in self.slots if slot.control.ref == control.ref), None)
        return (
            Table(slot.day, slot.time) if slot else Table(self.days.get(control.ref), None, self.sizes.get(control.ref))
        )

    def openers(self, facet: str) -> list[Control]:
        """Controls that may bring up the choices for a facet, the likeliest first."""
        found = [field for field in self.fields(facet) if not field.options]
        for control in self.buttons():
            if control.zone == "main" and not control.submits and self._facet_behind(control) == facet:
                found.append(control)
        lone = [control for control in self.controls if getattr(self.choice(control), facet)]
        return found + (lone if len(lone) == 1 else [])

    def _facet_behind(self, control: Control) -> str | None:
        if control.href and "#" not in control.href:
            return None
        kind, score = likeness("field", self.dates.without(control.name))
        if kind in FACETS and score > max(0.7, likeness("button", control.name)[1]):
            return kind
        if shown := kind_of_value(control.text, self.dates):
            return shown if control.opens or button_kind(control) == "other" else None
        return meaning("field", control.group or control.caption) if control.opens else None

    @cached_property
    def sets_table(self) -> bool:
        offered = any(self.choice(control) != Table() for control in self.controls if not control.href)
        offered |= len(self.slots) > 1 or len(self.days) > 6 or bool(self.sizes)
        return bool(offered or self.stepper or self.fields(*FACETS, "day", "hour") or any(map(self.openers, FACETS)))

    @cached_property
    def asks_who(self) -> bool:
        return bool(self.fields(*PERSONAL))

    @cached_property
    def shown(self) -> Table:
        """What the controls are set to."""
        picked = [self.choice(control) for control in self.page.controls if control.chosen]
        marked = {facet: {getattr(choice, facet) for choice in picked} - {None} for facet in FACETS}
        clicked = Table(**{facet: values.pop() for facet, values in marked.items() if len(values) == 1})
        # Beside a list of times, a time field only says roughly where to search.
        typed = Table(self._typed_day(), None if self.lists_times else self._typed_time(), self._typed_party())
        return typed.over(clicked)

    @cached_property
    def lists_times(self) -> bool:
        return any(slot.control.role != "option" for slot in self.slots)

    def _values(self, facet: str) -> list[str]:
        fields = [field.value for field in self.fields(facet) if not field.is_blank]
        return fields + [control.text for control in self.openers(facet) if control.opens and not control.is_field]

    def _typed_day(self) -> dt.date | None:
        if field := self.field("date"):
            for option in field.options:
                if option.label == field.value:
                    return self.dates.one(option.value, option.label)
        if self.field("day") and self.field("month"):
            day, month, year = (field.value if (field := self.field(part)) else "" for part in PARTS[:3])
            if numbers := re.fullmatch(r"(\d+)\D* (\d+)\D*", f"{day} {month}"):
                return self.dates.one(f"{year or self.dates.near.year}-{numbers[2]}-{numbers[1]}")
            return self.dates.one(f"{day} {month} {year}")
        return self.dates.one(*self._values("date"))

    def _typed_time(self) -> dt.time | None:
        if (field := self.field("time")) and field.options:
            labels = [option.label for option in field.options]
            return times_of(labels)[labels.index(field.value)] if field.value in labels else None
        values = self._values("time") + [field.value for field in self.fields("date")]
        if self.field("hour"):
            hour, minute, half = (field.value if (field := self.field(part)) else "" for part in PARTS[3:])
            if digits := re.match(r"(\d+)(.*)", hour):
                values.append(f"{digits[1]}:{count_of(minute.lstrip(':')) or 0:02} {half or digits[2].strip()}")
        return next((moment for value in values for moment in times_in(value)), None)

    def _typed_party(self) -> int | None:
        if self.stepper:
            return self.stepper.value
        return next((count for value in self._values("party") if (count := count_of(value)) is not None), None)

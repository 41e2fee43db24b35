"""The days, times and party sizes that a page offers as things to click."""

import re
from dataclasses import dataclass
from datetime import date, time, timedelta

from astra.tools.browser.page import Control, Line, Page
from astra.tools.browser.reading.fields import SURE, button_kind
from astra.tools.browser.reading.meaning import likeness, meaning, plain
from astra.tools.browser.reading.notation import Dates, capacity_of, count_of, head_counts_in, times_in, times_of

SHORTEST_CALENDAR = 7
CAPTION_REACH = 16
MOST_OTHER_WORDS = 5
OTHER_COUNTS = re.compile(
    r"\b(hours?|minutes|nights?|lanes?|rooms?|courts?|games?|tables|chairs|child\w*|kids|steps?|page|rat(e|ing)|stars)\b"
    r"|[£$€]",
    re.I,
)


@dataclass(frozen=True)
class Slot:
    control: Control
    time: time
    day: date | None
    """Set where a page shows several days' times at once."""
    free: bool

    def holds(self, party: int) -> bool:
        """Times may be listed under rooms of several sizes."""
        control = self.control
        return all(
            party in (capacity_of(words) or [party]) for words in (control.heads, control.caption) if len(words) < 60
        )


@dataclass(frozen=True)
class Stepper:
    fewer: Control
    more: Control
    value: int


def clickable(page: Page) -> list[Control]:
    return [c for c in page.controls if not c.is_field and c.zone != "footer" and c.role not in ("checkbox", "switch")]


def is_free(label: str, dates: Dates) -> bool:
    return meaning("option", dates.without(label)) != "full"


def find_slots(page: Page, dates: Dates) -> list[Slot]:
    labelled = [(control, label) for control in clickable(page) if (label := _slot_label(control, page, dates))]
    slots = []
    for (control, label), moment in zip(labelled, times_of([label for _, label in labelled]), strict=True):
        if moment:
            day = dates.one(label, control.heads, control.data, control.href.partition("?")[2])
            slots.append(Slot(control, moment, day, not control.disabled and is_free(label, dates)))
    if len({slot.time for slot in slots}) < len(slots):
        return [Slot(s.control, s.time, s.day or _day_above(s.control, page, dates), s.free) for s in slots]
    return slots


def _slot_label(control: Control, page: Page, dates: Dates) -> str | None:
    if control.opens or control.zone == "nav":
        return None
    for label in (control.name, control.text):
        if len(times_in(label)) == 1 and (
            control.is_toggle
            or len(plain(dates.without(label)).split()) <= MOST_OTHER_WORDS + 3 * (control.role != "link")
        ):
            return (
                label
                if len(label) < 12
                or (button_kind(control) not in ("confirm", "save", "cancel") and not _is_lone_submit(control, page))
                else None
            )
    is_open_cell = len(control.name) < 25 and button_kind(control) in ("book", "onward", "more", "other")
    if is_open_cell and len(times_in(control.heads)) == 1:  # in a grid of courts or rooms against times
        return f"{control.heads} {control.name}" if is_free(control.name, dates) else None
    if sum(other.name == control.name for other in page.controls) > 1 and button_kind(control) in ("book", "onward"):
        row = _words_before(control, page)
        return row if len(times_in(row)) == 1 else None
    return None


def _is_lone_submit(control: Control, page: Page) -> bool:
    """ "Book for 19:00" at the foot of a form restates the choice."""
    return (
        control.submits
        and sum(other.submits and bool(times_in(other.name)) for other in page.controls) == 1
        and any(other.takes_text and other.form == control.form for other in page.controls)
    )


def _words_before(control: Control, page: Page) -> str:
    words = []
    for item in reversed(page.items[: page.place(control)][-3:]):
        if isinstance(item, Control):
            break
        words.append(item.text)
        if times_in(item.text):
            break
    return " ".join(words)


def _day_above(control: Control, page: Page, dates: Dates) -> date | None:
    texts = [item.text for item in page.items[: page.place(control)] if isinstance(item, Line)]
    return dates.one(control.group, *reversed(texts))


def find_days(page: Page, dates: Dates) -> dict[str, date]:
    """The date of each day in a calendar or a strip of days, by ref."""
    days = _days_by_position(page, dates)
    near_days = {c.ref: day for c in clickable(page) if not c.opens and (day := dates.relative(c.name))}
    if len(set(near_days.values())) > 1:  # alone, "Today" is a calendar's way home
        days |= near_days
    for control in clickable(page):
        if (
            control.opens
            or times_in(control.name)
            or len(plain(dates.without(control.name)).split()) > MOST_OTHER_WORDS
        ):
            continue
        numbered = re.search(r"\d|today|tomorrow", control.name + control.text, re.I)
        day = dates.one(control.data, control.name) if numbered else None
        numbers = [int(number) for number in re.findall(r"\d+", control.name)]
        # The data on a button marked "4" may be the date that a party of four would keep.
        if day and (day.day in numbers or not numbers):
            days[control.ref] = day
    return days


def _days_by_position(page: Page, dates: Dates) -> dict[str, date]:
    """Where the days are bare numbers, the month comes from the caption and from where the count starts again."""
    runs: list[list[tuple[int, int]]] = []
    for place, item in enumerate(page.items):
        text = item.text if isinstance(item, Line) else "" if item.is_field else item.text or item.name
        if not (match := re.fullmatch(r"(?:[^\W\d]{2,9}[,.]? ?)?(\d\d?)(?: \D.{0,20})?", text)) or head_counts_in(text):
            continue
        number = int(match[1])
        last_place, last = runs[-1][-1] if runs else (-9, 0)
        if place - last_place > 3 or not (number == last + 1 or (number == 1 and last >= 28)):
            runs.append([])
        runs[-1].append((place, number))
    days = {}
    for run in runs:
        numbers = [number for _, number in run]
        if len(run) < SHORTEST_CALENDAR or (numbers[0] == 1 and len(run) < 28 and not _is_week(page, run)):
            continue
        if not (month := _caption(page, run[0][0], dates)):
            continue
        start = (
            month - timedelta(numbers.index(1))
            if 1 in numbers[:7] and len(run) >= 28
            else month + timedelta(numbers[0] - 1)
        )
        for offset, (place, number) in enumerate(run):
            item, day = page.items[place], start + timedelta(offset)
            if isinstance(item, Control) and day.day == number:
                days[item.ref] = day
    return days


def _is_week(page: Page, run: list[tuple[int, int]]) -> bool:
    return bool(re.match(r"(mon|tue|wed|thu|fri|sat|sun)", page.items[run[0][0]].text, re.I))


def _caption(page: Page, place: int, dates: Dates) -> date | None:
    before = page.items[max(0, place - CAPTION_REACH) : place]
    texts = [item.text if isinstance(item, Line) else item.value or item.text for item in before]
    for index in reversed(range(len(texts))):
        if len(texts[index]) < 40 and dates.month(texts[index]):
            return dates.month(" ".join(texts[index : index + 2]))
    return None


def find_day_shown(page: Page, dates: Dates) -> tuple[int, date] | None:
    """The place and date of a heading that arrows turn one day at a time."""
    for place, item in enumerate(page.items):
        if isinstance(item, Line) and len(item.text) < 50 and len(found := dates.within(item.text)) == 1:
            around = [other for other in page.items[max(0, place - 3) : place + 4] if isinstance(other, Control)]
            arrows = [
                arrow for arrow in around if not arrow.is_field and not re.search("week|month|time", arrow.name, re.I)
            ]
            if {"earlier", "later"} <= set(map(button_kind, arrows)):
                return place, found[0]
    return None


def find_sizes(page: Page, taken: set[str], *, guess: bool) -> dict[str, int]:
    """The party size that each button, radio or option stands for, by ref. With `guess`, a row that counts up from
    one or two is taken for it, unless it is known to count something else."""
    sizes, bare = {}, {}
    opened = next((control.label for control in page.controls if control.expanded), "")
    for control in clickable(page):
        if control.ref in taken or control.opens or control.zone == "nav" or (size := count_of(control.name)) is None:
            continue
        about = [control.group, control.caption, opened, control.family and control.markup.partition(" ")[0]]
        is_bare = not plain(control.name)
        if (head_counts_in(control.name) and len(control.name) < 30 and button_kind(control) != "confirm") or (
            is_bare and any(meaning("field", words) == "party" or head_counts_in(words) for words in about)
        ):
            sizes[control.ref] = size
        elif is_bare and not control.href and not _counts_something_else(*about):
            bare[control.ref] = size
    row = list(bare.values())
    if guess and not sizes and 4 < len(row) <= 20 and row[0] < 3 and row == list(range(row[0], row[0] + len(row))):
        return bare
    return sizes if len(sizes) > 1 else {}


def _counts_something_else(*labels: str) -> bool:
    return any(
        OTHER_COUNTS.search(label) or (kind != "party" and score >= SURE)
        for label in labels
        for kind, score in [likeness("field", label)]
    )


def find_stepper(page: Page, *, guess: bool) -> Stepper | None:
    """A minus and a plus around, or beside, the number of guests."""
    unexplained = []
    for fewer in clickable(page):
        if button_kind(fewer) != "fewer":
            continue
        place = page.place(fewer)
        after, before = page.items[place + 1 : place + 4], page.items[max(0, place - 1) : place]
        more = next((item for item in after if isinstance(item, Control) and button_kind(item) == "more"), None)
        if not more or any(meaning("field", words) == "children" for words in (fewer.name, fewer.group, fewer.caption)):
            continue
        for item in [*after[:1], *before, *after[1:]]:
            text = item.text if isinstance(item, Line) else item.value
            if (value := count_of(text)) is not None:
                words = [fewer.group, fewer.caption, more.name, item.label if isinstance(item, Control) else text]
                if any(meaning("field", part) == "party" or head_counts_in(part) for part in words):
                    return Stepper(fewer, more, value)
                if not _counts_something_else(*words):
                    unexplained.append(Stepper(fewer, more, value))
                break
    return unexplained[0] if guess and len(unexplained) == 1 else None

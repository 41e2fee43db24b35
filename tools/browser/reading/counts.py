"""Controls that hold a small number and do not say of what. Any of them may be the party size."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from astra.tools.browser.page import Control, Line, Page
from astra.tools.browser.reading.choices import OTHER_COUNTS, counts_something_else
from astra.tools.browser.reading.notation import NUMBERS, count_of, times_in

MOST_HEADS = 20
LONGEST_LABEL = 30
IN_WORDS = re.compile(rf"\b({'|'.join(NUMBERS)}|solo|couple|pair|duo|just me|(small|large|big) group)\b", re.I)
MEASURE = re.compile(
    r"\d ?(h|hrs?|mins?|%|st|nd|rd|th)\b|\d[/.,:]\d|\+\d|@|\b(duration|length|how long|age|floor)\b", re.I
)
ASIDES = re.compile(r"\(.*?\)|[£$€] ?[\d.,]+|[\d.,]+ ?€|\binc(l\w*)?\b.*", re.I)
UNDERSTOOD = ("party", "date", "time", "end", "day", "month", "year", "hour", "minute", "meridiem", "dial", "dial_code")


@dataclass(frozen=True)
class Count:
    key: str
    """The same on each look at the page."""
    control: Control
    value: int | None
    is_faint: bool = False
    """It may as well be a wizard's step number, or the face of another control."""


def find_counts(page: Page, controls: list[Control], kinds: dict[str, str]) -> list[Count]:
    """Among `controls`, which are those not known to pick a day, a time or a size."""
    controls = [c for c in controls if c.zone == "main" and kinds.get(c.owner or c.ref) not in UNDERSTOOD]
    fields = [c for c in controls if (c.is_field or c.role == "slider") and kinds.get(c.ref) != "code"]
    clicked = [c for c in controls if not c.is_field and c.role not in ("slider", "checkbox", "switch")]
    held = [
        Count(field.ref, field, count_of(field.value), is_faint=field.role == "combobox" and not field.options)
        for field in fields
        if _takes_a_count(field)
    ]
    return [*held, *_between_buttons(page, clicked), *_in_rows(clicked)]


def is_small_count(text: str) -> bool:
    text = ASIDES.sub("", text)
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    is_small = max(numbers) in range(1, MOST_HEADS + 1) if numbers else bool(IN_WORDS.search(text))
    return is_small and len(text) < LONGEST_LABEL and not times_in(text) and not _is_explained(text)


def _is_explained(label: str) -> bool:
    label = ASIDES.sub("", label)
    return bool(MEASURE.search(label)) or counts_something_else(label)


def _is_captioned(button: Control) -> bool:
    """The words before a button may be about something else, so they count only if they name what is counted."""
    words = ASIDES.sub("", button.group or button.caption)
    return len(words) < LONGEST_LABEL and bool(MEASURE.search(words) or OTHER_COUNTS.search(words))


def _takes_a_count(field: Control) -> bool:
    if field.options:
        holds = sum(is_small_count(option.label) for option in field.options) > 1
    else:
        is_numeric = field.input in ("number", "range") and field.value in ("", "0") and (field.most or 0) < 100
        holds = is_numeric or is_small_count(field.value or field.placeholder)
    return holds and not _is_explained(field.label)


def _between_buttons(page: Page, buttons: list[Control]) -> Iterator[Count]:
    """A stepper, whatever is drawn on its buttons."""
    for button in buttons:
        place = page.place(button)
        if len(row := page.items[place + 1 : place + 3]) < 2 or not isinstance(row[0], Line) or row[1] not in buttons:
            continue
        is_drawn = not re.search(r"\w", button.text + row[1].text)
        if is_drawn and (row[0].text == "0" or is_small_count(row[0].text)) and not _is_captioned(button):
            yield Count(button.ref, button, count_of(row[0].text))


def _in_rows(buttons: Collection[Control]) -> Iterator[Count]:
    """Radios, chips and links to choose from, or the face of a closed dropdown."""
    rows: dict[str, list[Control]] = {}
    for button in buttons:
        if is_small_count(button.text or button.label) and not _is_captioned(button):
            rows.setdefault(button.family or button.row, []).append(button)
    for key, row in rows.items():
        first = row[0]
        if len(row) == 1:
            is_face = first.opens or re.search("[▾▼⌄∨]", first.text) or re.fullmatch(r"\W*\d+\W*", first.text)
            if is_face and not first.href:
                yield Count(first.ref, first, count_of(first.text), is_faint=True)
        elif len(row) < 28 and not _are_numbered_steps(row):
            value = next((count_of(c.text or c.label) for c in row if c.chosen), None)
            yield Count(key, first, value, is_faint=first.role == "option" or (len(row) < 5 and not first.is_toggle))


def _are_numbered_steps(row: list[Control]) -> bool:
    """ "1 Date", "2 Details" head a wizard, where "1 golfer", "2 golfers" count one thing."""
    nouns = [found[1].lower() for c in row if (found := re.match(r"\d\W*([^\W\d]{3})", c.text))]
    return len(set(nouns)) == len(row)

"""A time or a party size that is moved a notch at a time, by a pair of buttons or by a slider's arrow keys."""

from dataclasses import dataclass
from datetime import time

from astra.tools.browser.page import Control, Line, Page
from astra.tools.browser.reading.fields import button_kind
from astra.tools.browser.reading.meaning import meaning
from astra.tools.browser.reading.notation import count_of, head_counts_in, times_in


@dataclass(frozen=True)
class Dial:
    down: Control
    up: Control
    """The same as `down` for a slider."""
    value: time | int


def find_dials(page: Page) -> dict[str, Dial]:
    """By facet."""
    dials = {}
    for control in page.controls:
        place = page.place(control)
        if control.role == "slider":
            beside = [item.text for item in page.items[max(0, place - 1) : place + 2] if isinstance(item, Line)]
            shown = [control.value, control.name, control.before, control.after, *beside]
            size = count_of(control.value)
            if meaning("field", control.label) == "party" or head_counts_in(control.value):
                if not control.input and size is not None:
                    dials["party"] = Dial(control, control, size)
            elif moments := next((found for text in shown if len(found := times_in(text)) == 1), None):
                dials.setdefault("time", Dial(control, control, moments[0]))
        elif len(row := page.items[place + 1 : place + 3]) == 2 and isinstance(up := row[1], Control):
            text = row[0].text if isinstance(row[0], Line) else row[0].value if row[0].readonly else ""
            if len(text) < 12 and (moments := times_in(text)) and _are_a_pair(control, up):
                dials.setdefault("time", Dial(control, up, moments[0]))
    return dials


def _are_a_pair(down: Control, up: Control) -> bool:
    return button_kind(down) in ("fewer", "earlier") and button_kind(up) in ("more", "later")

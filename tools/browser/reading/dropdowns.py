"""Dropdowns that have no role to say so. One is known by what a click on it does, or by what it shows."""

import re
from dataclasses import dataclass, field

from astra.tools.browser.page import Control, Page
from astra.tools.browser.reading.fields import SURE, kind_of_value
from astra.tools.browser.reading.meaning import likeness, plain
from astra.tools.browser.reading.notation import Dates

WHOLES = (("day", "month", "year"), ("hour", "minute", "meridiem"))


@dataclass
class Dropdowns:
    """What clicks have shown about the page in front."""

    url: str = ""
    lists: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    """By a dropdown's ref, the ref and name of each thing that it last brought up."""

    def learn(self, clicked: Control, before: Page, after: Page) -> None:
        old = {control.ref for control in before.controls}
        new = [control for control in after.controls if control.ref not in old]
        is_list = len(new) > 1 and not any(control.is_field or control.submits for control in new)
        if is_list and before.url == after.url and after.control(clicked.ref):
            self.lists[clicked.ref] = {(control.ref, control.name) for control in new}

    def mark(self, page: Page) -> None:
        if page.url != self.url:
            self.url, self.lists = page.url, {}
        for ref, members in self.lists.items():
            if face := page.control(ref):
                face.opens = True
                for control in page.controls:
                    if (control.ref, control.name) in members:
                        control.owner, face.expanded = ref, True


def find_parts(page: Page, dates: Dates, known: set[str]) -> dict[str, str]:
    """Which part of a date or time each such dropdown sets, by ref. `known` are the parts that real fields set."""
    faces = [c for c in page.controls if not (c.is_field or c.is_toggle or c.href or c.owner or c.role == "option")]
    parts = {face.ref: part for face in faces if (part := _part(face, dates))}
    months = [face for face in faces if parts.get(face.ref) == "month"]
    if len(months) == 1 and "day" not in {*known, *parts.values()}:
        numbered = [face for face in faces if re.fullmatch(r"(\w{3,9} )?\d\d?(st|nd|rd|th)?\W*", face.text)]
        beside = [face for face in numbered if abs(page.place(face) - page.place(months[0])) <= 2]
        parts |= {face.ref: "day" for face in beside if len(beside) == 1 and len(numbered) < 4}
    lone = {ref: part for ref, part in parts.items() if list(parts.values()).count(part) == 1}
    wholes = [whole for whole in WHOLES if set(whole[:2]) <= {*known, *lone.values()}]
    return {ref: part for ref, part in lone.items() if part not in known and any(part in whole for whole in wholes)}


def _part(face: Control, dates: Dates) -> str | None:
    if len(face.text) > 20 or len(face.name) > 30 or not re.search(r"\w", face.text) or kind_of_value(face.text, dates):
        return None
    if dates.month(face.text) and len(plain(face.text).split()) == 1:
        return "month"
    if plain(face.text) in ("am", "pm"):
        return "meridiem"
    kind, score = max(likeness("field", face.name), likeness("field", face.help), key=lambda found: found[1])
    return kind if score >= SURE and any(kind in whole for whole in WHOLES) else None

"""Turns what an errand did into a recipe."""

import re
from itertools import pairwise
from pathlib import Path

from astra.agents.web_errand.attempt import Attempt, Taken
from astra.agents.web_errand.recipes.parameters import spell_options
from astra.agents.web_errand.recipes.templates import PARTS, templated, without_personal
from astra.tools.browser.page import Control
from astra.tools.browser.program import write_program
from astra.tools.browser.reading.fields import button_kind
from astra.tools.browser.reading.form import Form
from astra.tools.browser.reading.kinds import FACETS
from astra.tools.browser.reading.notation import capacity_of
from astra.tools.browser.recipes import PARAMETER, Recipe, RecipeStep, Target

FACET_OF = dict.fromkeys(("day", "month", "year"), "date") | dict.fromkeys(("hour", "minute", "meridiem"), "time")
SHORTEST_PROOF = 6


def record(attempt: Attempt, ending: str, *, with_answers: bool = False) -> Recipe:
    """The booker's answers are theirs alone, so a shared recipe asks again."""
    steps = [_step(attempt, taken, with_answers=with_answers) for taken in _useful(attempt.history)]
    steps = _merge_paging(attempt, steps)
    return Recipe(steps=steps, proof=_proof(attempt), ending=ending, pinned=_pinned(attempt, steps))


def as_program(attempt: Attempt, ending: str, browser: Path) -> str:
    details, values = attempt.job.details, attempt.values
    defaults = {"at": f"{details.start:%Y-%m-%dT%H:%M}", "party": str(details.party)}
    defaults |= {
        key: value for key, value in (values.given | {"dial_code": values.dial_code}).items() if value and key != "code"
    }
    return write_program(
        record(attempt, ending, with_answers=True), details.url or "", defaults, browser, spell_options
    )


def _useful(history: list[Taken]) -> list[Taken]:
    """Less the steps that failed, the waits, and the wrong turns."""
    kept: list[Taken] = []
    last = next((taken for taken in reversed(history) if taken.control), None)
    for taken in history:
        if taken.step.action == "back":
            while kept and kept.pop().form.page.url == taken.form.page.url:
                pass
        elif taken.done and taken.done.control:
            is_idle_press = taken.fault and taken is not last and taken.done.control in taken.form.buttons()
            kept += [] if is_idle_press else [taken]
    return kept


def _step(attempt: Attempt, taken: Taken, *, with_answers: bool) -> RecipeStep:
    assert taken.done and taken.done.control and taken.control
    step, control, form = taken.done.step, taken.done.control, taken.form
    is_private = taken.step.action == "ask" and (not with_answers or step.value == "{code}")
    if (
        is_private
        or taken.step.action in ("check", "uncheck")
        or (taken.step.value == "{dial_code}" and not with_answers)
    ):
        step, control = taken.step, taken.control
    kind = _sets(form, control)

    def template(text: str) -> str:
        return templated(without_personal(text, attempt.values.table()), kind, attempt.spellings)

    label = without_personal(control.label, attempt.values.table()) if control.is_field else template(control.label)
    value = step.value if PARAMETER.fullmatch(step.value) else template(step.value)
    used = set(PARAMETER.findall(label + value))
    about = FACET_OF.get(kind or "", kind) or next(
        (f for f in FACETS if any(used & set(keys) for keys in PARTS[f].values())), ""
    )
    offer = next((words for words, rival in form.rivals(control).items() if rival == control), step.value)
    if not about and capacity_of(offer):
        about = "room"
    assert step.action not in ("wait", "back")
    return RecipeStep(
        action=step.action,
        target=Target.of(control, form.page, label),
        value=value,
        times=_times(attempt, form, control, step.times),
        optional=step.action == "uncheck" or (not control.is_field and button_kind(control) in ("decline", "accept")),
        about=about,
    )


def _sets(form: Form, control: Control) -> str | None:
    """The facet, or part of one, that a control sets or brings up the choices for."""
    kind, choice = form.kinds.get(control.ref), form.choice(control)
    if control.role == "option" and not (choice.date or choice.time or choice.party):
        kind = next((form.kinds.get(field.ref) for field in form.controls if field.expanded), None)
    if kind in (*FACETS, *FACET_OF):
        return kind
    if form.stepper and control in (form.stepper.more, form.stepper.fewer):
        return "party"
    for facet in reversed(FACETS):
        if getattr(choice, facet) is not None or control in form.openers(facet):
            return facet
    pages = form.days or form.day_shown or any(slot.day for slot in form.slots)
    return "date" if pages and not control.is_field and button_kind(control) in ("later", "earlier") else None


def _times(attempt: Attempt, form: Form, control: Control, times: int) -> int | str:
    stepper = form.stepper
    if stepper and control == stepper.more and stepper.value + times == attempt.job.details.party:
        return f"{{party_less_{stepper.value}}}"
    return times


def _merge_paging(attempt: Attempt, steps: list[RecipeStep]) -> list[RecipeStep]:
    """How far a calendar is turned depends on the day, and on today."""
    merged: list[RecipeStep] = []
    for step in steps:
        last = merged[-1] if merged else None
        if (
            last
            and step.action == "click"
            and step.target == last.target
            and isinstance(last.times, int)
            and isinstance(step.times, int)
        ):
            last.times += step.times
        else:
            merged.append(step)
    for step, after in pairwise(merged):
        names = set(PARAMETER.findall(after.target.label))
        arrow = Control(ref="", name=step.target.label, markup=step.target.css)
        if step.action != "click" or (step.times == 1 and button_kind(arrow) != "later"):
            continue
        if names & set(PARTS["date"]["mm"]) and names & set(PARTS["date"]["day"]):
            step.until_next, step.about = True, "date"
        elif names & set(PARTS["date"]["day"]) and str(step.times) == attempt.spellings["months_ahead"]:
            step.times, step.about = "{months_ahead}", "date"
        elif step.about == "date":
            step.about = "fixed date"
    return merged


def _pinned(attempt: Attempt, steps: list[RecipeStep]) -> dict[str, str]:
    """A part that no step spells out was left at the site's default, or was picked by its place."""
    used = set()
    for step in steps:
        is_by_place = step.target.among > 1 and not step.target.css
        used |= set(PARAMETER.findall(step.value + ("" if is_by_place else step.target.label)))
        used |= {"mm", "year"} if step.times == "{months_ahead}" else set()
        used |= {"party"} if "party" in str(step.times) else set()
    abouts = {step.about for step in steps}
    used -= {"party"} if "room" in abouts else set()
    pinned = {part for parts in PARTS.values() for part, keys in parts.items() if not used & set(keys)}
    if "fixed date" in abouts:
        pinned |= {*PARTS["date"], "today"}
    if any(step.times == "{months_ahead}" and "day" in pinned for step in steps):
        pinned |= set(PARTS["date"])
    return {part: attempt.spellings[part] for part in sorted(pinned)}


def _proof(attempt: Attempt) -> str:
    """The longest stretch of the venue's words that would be the same for any booking."""
    quote = without_personal(attempt.verdict.quote if attempt.verdict else "", attempt.values.table())
    quote = templated(quote, "date", attempt.spellings)
    longest = max((part.strip(" ,.:!") for part in re.split(r"\S*[{\d]\S*|\b[A-Z-]{5,}\b(?! [A-Z])", quote)), key=len)
    return longest if len(longest) >= SHORTEST_PROOF else ""

"""Which way each box and yes-or-no question must stand before anything is sent. In doubt, it is off."""

import re
from itertools import groupby

from astra.agents.web_errand.attempt import Attempt
from astra.agents.web_errand.schemas import Step
from astra.tools.browser.page import Control
from astra.tools.browser.reading.consent import checkbox_kind, way_to_decline


def is_marked_required(control: Control) -> bool:
    return control.required or bool(re.search(r"\*|[(\[]required", control.label, re.I))


def withdrawals(attempt: Attempt) -> list[Step]:
    """The steps that take back whatever the site has agreed to on the booker's behalf."""
    form = attempt.form
    controls = [control for control in form.controls if not control.disabled]
    steps = [step for box in controls if box.role in ("checkbox", "switch") and (step := _withdraw(attempt, box))]
    for field in controls:
        answers = [option.label for option in field.options]
        refusal = way_to_decline(field.label, field.markup, answers) if form.kinds.get(field.ref) else None
        if refusal and field.value != refusal:
            steps.append(Step.on(field, "select", refusal))
    for _, members in groupby((c for c in controls if c.role == "radio"), lambda radio: radio.family or radio.group):
        radios = list(members)
        refusal = way_to_decline(radios[0].group or radios[0].caption, radios[0].markup, [r.label for r in radios])
        steps += [Step.on(radio) for radio in radios if radio.label == refusal and not radio.chosen]
    return steps


def _withdraw(attempt: Attempt, box: Control) -> Step | None:
    kind = checkbox_kind(box)
    if kind == "opt_out":
        return None if box.chosen else Step.on(box, "check")
    if not box.chosen or box.required or kind not in ("marketing", "other"):
        return None
    is_meant = any(taken.step.action == "check" and taken.step.control == box.label for taken in attempt.history)
    is_filter = not (attempt.introduced or attempt.form.asks_who) or attempt.action == "cancel"
    return None if kind == "other" and (is_meant or is_filter or is_marked_required(box)) else Step.on(box, "uncheck")

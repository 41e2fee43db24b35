"""Steps that say who the booking is for, and answer the rest of a form."""

from itertools import groupby

from astra.agents.web_errand.attempt import Attempt
from astra.agents.web_errand.schemas import Step
from astra.tools.browser.page import Control
from astra.tools.browser.reading.fields import PERSONAL
from astra.tools.browser.reading.form import FACETS, PARTS, Table
from astra.tools.browser.reading.meaning import meaning, plain


def look_up(attempt: Attempt) -> list[Step]:
    form = attempt.form.fields("reference")[0].form
    fields = [field for field in attempt.form.fields("reference", *PERSONAL) if field.form == form and not field.value]
    return [Step.on(field, "fill", f"{{{attempt.form.kinds[field.ref]}}}") for field in fields]


def introduce(attempt: Attempt) -> list[Step]:
    form = attempt.form
    if attempt.job.action == "cancel" and form.sets_table:
        return []  # those fields are for changing it
    codes = form.fields("code") or (
        form.fields("reference") if attempt.job.action == "book" and attempt.gate.last else []
    )
    if codes and (attempt.gate.last or attempt.introduced) and (not codes[0].value or _is_rejected(attempt, codes[0])):
        return [Step.on(codes[0], "ask")]
    steps = [step for control in form.controls if not control.disabled and (step := _answer(attempt, control))]
    return steps + _pick_radios(attempt)


def _answer(attempt: Attempt, control: Control) -> Step | None:
    if control.is_toggle:
        return _tick(attempt, control) if control.role != "radio" else None
    kind, table = attempt.form.kinds.get(control.ref), attempt.values.table()
    if kind is None or kind in (*FACETS, *PARTS, "paging", "code", "reference", "password"):
        return None
    if kind == "dial_code":
        is_foreign = table.get("phone", "").startswith("+") and not attempt.times_taken(control)
        return Step.on(control, "select", "{dial_code}") if is_foreign and control.options else None
    if kind in PERSONAL:
        return _personal(attempt, control, kind)
    if not _is_blank(control) or control.readonly:
        return None
    if kind == "notes" and "notes" in table and control == attempt.form.field("notes") and attempt.job.action == "book":
        return Step.on(control, "fill", "{notes}")
    return _settle(control, kind) if _is_needed(attempt, control) else None


def _personal(attempt: Attempt, field: Control, kind: str) -> Step | None:
    if kind == "name" and attempt.form.field("last_name"):
        kind = "first_name"
    if kind == "phone" and attempt.form.field("dial_code"):
        kind = "national_phone"
    if not field.takes_text:
        return None
    if field.value and _is_rejected(attempt, field):
        respelled = kind == "phone" and field.value != attempt.values.table().get("compact_phone")
        return (
            Step.on(field, "fill", "{compact_phone}")
            if respelled and attempt.times_taken(field) < 2
            else Step.on(field, "ask")
        )
    is_preset = len(field.value) <= 4 and field.value.startswith("+")
    if (not field.value or is_preset) and (kind in attempt.values.table() or _is_needed(attempt, field)):
        return Step.on(field, "fill", f"{{{kind}}}")
    return None


def _settle(field: Control, kind: str) -> Step:
    """A field that must be filled: take the only or the neutral option, else ask."""
    real = [o for o in field.options if not o.disabled and o.value and meaning("option", o.label) != "prompt"]
    neutral = [
        o for o in real if meaning("option", o.label) == "any" or (kind == "children" and o.label.startswith("0"))
    ]
    if neutral or len(real) == 1:
        return Step.on(field, "select", (neutral or real)[0].label)
    return Step.on(field, "fill", "0") if kind == "children" and field.takes_text else Step.on(field, "ask")


def _tick(attempt: Attempt, box: Control) -> Step | None:
    kind = meaning("checkbox", box.label)
    if kind == "marketing" and not box.required:
        return Step.on(box, "uncheck") if box.chosen else None
    if box.chosen or kind in ("everything", "captcha"):
        return None
    return Step.on(box, "check") if kind in ("terms", "opt_out") or _is_needed(attempt, box) else None


def _pick_radios(attempt: Attempt) -> list[Step]:
    radios = [
        c for c in attempt.form.controls if c.role == "radio" and attempt.form.choice(c) == Table() and not c.disabled
    ]
    steps = []
    for _, members in groupby(radios, key=lambda radio: radio.family or radio.group):
        family = list(members)
        if any(radio.chosen for radio in family) or any(
            attempt.form.choice(c) != Table()
            for c in attempt.form.controls
            if c.family and c.family == family[0].family
        ):
            continue
        neutral = [radio for radio in family if meaning("option", radio.label) == "any" or len(family) == 1]
        if meaning("checkbox", family[0].group or family[0].caption) == "marketing":
            neutral = [radio for radio in family if meaning("button", radio.label) in ("back", "decline")]
        if neutral:
            steps.append(Step.on(neutral[0]))
        elif _is_needed(attempt, family[0]) or _is_held_up(attempt):
            steps.append(Step.on(family[0], "ask"))
    return steps


def _is_blank(field: Control) -> bool:
    return field.is_blank or (not field.takes_text and meaning("option", field.value) == "prompt")


def _is_held_up(attempt: Attempt) -> bool:
    buttons = [button for button in attempt.form.buttons("onward", "confirm", "book") if not button.href]
    return bool(buttons) and all(button.disabled for button in buttons) and not attempt.form.asks_who


def _is_needed(attempt: Attempt, control: Control) -> bool:
    starred = "*" in control.label or "(required)" in control.label.lower()
    return control.required or starred or control.invalid or _is_blamed(attempt, control)


def _is_rejected(attempt: Attempt, field: Control) -> bool:
    """Whether the site objects to what the field holds. A complaint that is older than the content does not count."""
    last = next(
        (
            taken
            for taken in reversed(attempt.history)
            if taken.step.action in ("click", "press") or (taken.control and taken.control.ref == field.ref)
        ),
        None,
    )
    just_typed = last is not None and last.step.action in ("fill", "ask")
    if attempt.form.kinds.get(field.ref) == "code":
        submitted_itself = attempt.gate.last is not None and attempt.gate.last.label == field.label
        return (not just_typed or submitted_itself) and any(
            said.alert or said.kind == "invalid" for said in attempt.news()
        )
    return not just_typed and (field.invalid or _is_blamed(attempt, field))


def _is_blamed(attempt: Attempt, control: Control) -> bool:
    """Whether an error message names the control."""
    words = {word for word in plain(control.label).split() if len(word) > 3} - {
        "your",
        "number",
        "address",
        "booking",
        "please",
    }
    words |= {attempt.form.kinds.get(control.ref, "other")} - {"other"}
    return any(words & set(plain(line.text).split()) for line in attempt.page.lines if line.kind == "alert")

"""The button that stores a change."""

import re

from astra.tools.browser.finding.doors import is_dangerous
from astra.tools.browser.finding.spots import MENU_ROLES
from astra.tools.browser.finding.words import split
from astra.tools.browser.page import Control, Page

SAVES = re.compile(
    r"^(save|apply|update|submit|confirm|done|ok|okay|store|speichern|übernehmen|enregistrer|appliquer|guardar|salvar?|opslaan)\b",
    re.I,
)
MAY_SAVE = re.compile(r"^(set|change|use)\b|aktualisieren|ändern|mettre à jour|actualizar", re.I)
AGREES = re.compile(r"^(yes|continue|turn o(n|ff)|enable|disable|got it|proceed)\b", re.I)
NAMES_WHAT_IT_SAVES = re.compile(r"(save|apply|update|store)\b", re.I)
FILLER = re.compile(
    r"all|my|your|the|and|close|exit|continue|changes?|settings?|preferences|options|configuration"
    r"|les|modifications|cambios|alteracoes|modifiche"
)
DOES_MORE = re.compile(
    r"^(add|new|create|block|register|send|invite|generate|upload|search|test|preview|cancel|discard|export|import)\b",
    re.I,
)


def is_save_button(control: Control) -> bool:
    return _is_button(control) and (control.submits or bool(SAVES.match(control.label)))


def _is_button(control: Control) -> bool:
    is_other = control.is_field or control.is_toggle or control.role in (*MENU_ROLES, "tab", "option")
    return not (is_other or control.disabled or control.covered or control.veiled or is_dangerous(control))


def forms_that_make(page: Page) -> set[str]:
    """Forms that add, send or delete something. Their fields look like settings, and are not."""
    submitting = [control for control in page.controls if control.submits]
    storing = {c.form for c in submitting if not DOES_MORE.match(c.label) and not is_dangerous(c)}
    storing |= {c.form for c in page.controls if SAVES.match(c.label) or c.input == "password"}
    return {control.form for control in submitting} - storing


def buttons_near(field: Control, page: Page) -> list[Control]:
    """Those that could belong to the field: after it and nearest first, then before it."""
    place = page.place(field)
    own = [
        control
        for control in page.controls
        if _is_button(control) and (control.frames, control.floating) == (field.frames, field.floating)
        if control.form in (field.form, "") and not DOES_MORE.match(control.label)
        if control.submits or _speaks_of(control, field, page)
    ]
    return sorted(own, key=lambda c: (c.form != field.form, page.place(c) < place, abs(page.place(c) - place)))


def _speaks_of(button: Control, field: Control, page: Page) -> bool:
    """Whether a button that submits no form is for this field, as "Save changes" is and "Confirm email" is not."""
    if button.href or not SAVES.match(button.label):
        return False
    is_beside = button.section == field.section or button.floating or bool(button.form)
    verb, *rest = split(button.label)
    if not (named := {word for word in rest if not FILLER.fullmatch(word)}):
        return is_beside or verb not in ("update", "submit", "confirm")
    if verb == "save" and is_beside:
        return True
    about = split(f"{field.label} {field.section} {field.heads} {page.title}")
    return bool(NAMES_WHAT_IT_SAVES.match(button.label)) and named <= set(about)


def save_button(field: Control, page: Page) -> Control | None:
    near = buttons_near(field, page)
    submitting = [button for button in near if button.submits]
    for button in near:
        if SAVES.match(button.label) or MAY_SAVE.search(button.label):
            return button
    return submitting[0] if len(submitting) == 1 else None


def may_confirm(page: Page, before: Page) -> Control | None:
    """The yes of a dialog that has just opened and has nothing to fill in."""
    known = {(control.ref, control.label) for control in before.controls}
    new = [control for control in page.controls if control.floating and (control.ref, control.label) not in known]
    if page.url != before.url or any(control.is_field for control in new):
        return None
    return next((c for c in new if _is_button(c) and (SAVES.match(c.label) or AGREES.match(c.label))), None)

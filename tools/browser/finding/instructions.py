"""Written instructions: cutting them into steps, and finding the control that a step means."""

import re

from astra.tools.browser.finding import words
from astra.tools.browser.finding.ranking import Ranker, certain, closeness
from astra.tools.browser.finding.saving import is_save_button
from astra.tools.browser.finding.settings import ON, control_of, settings_on
from astra.tools.browser.finding.spots import Route
from astra.tools.browser.finding.wishes import QUOTED, read_wish
from astra.tools.browser.page import Control, Page

GOES = r"click(?: on)?|tap(?: on)?|press|hit|open(?: up)?|go (?:in)?to|navigate to|head to|visit|expand|switch to"
SETS = r"select|choose|pick|tick|untick|check|uncheck|turn|toggle|enable|disable|set|change|type|enter|fill|save|scroll"
STARTS_STEP = rf"(?:{GOES}|{SETS})\b"
NUMBERED = re.compile(r"(?:^|\s)(?:step )?\d{1,2}[.):]\s+|^\s*[-*•]\s+|\n", re.I | re.M)
BETWEEN = re.compile(
    rf"(?:[,.;]\s+(?:and\s+)?(?:then\s+|next,?\s+|finally,?\s+)?|\s+(?:and then|and|then)\s+)(?={STARTS_STEP})"
    r"|,?\s+(?:and\s+)?then\s+",
    re.I,
)
ARROW = re.compile(r"\s*(?:->|→|›|»|\s>\s)\s*")
FURNITURE = re.compile(
    r"^(?:the|your|my)\s+|\s+(?:button|tab|link|menu|icon|page|section|option|item|dropdown)\b.*$"
    r"|\s+(?:at|in|on|from|under) the .*$",
    re.I,
)
TYPED_INTO = re.compile(r"^(?:type|enter|put|write)\s+(.+?)\s+(?:in|into|as|for)\s+(.+)$", re.I)
WEB_ADDRESS = re.compile(r"(?:https?|chrome|edge)://[^\s\"'<>]*[^\s\"'<>.,;:!?)]")


def read_instructions(goal: str) -> list[str]:
    """Empty for a wish, which says what is wanted and not what to click."""
    hidden = QUOTED.sub(lambda found: found[0].replace(" ", "\0"), goal)
    steps = []
    for sentence in NUMBERED.split(hidden):
        for clause in BETWEEN.split(sentence):
            parts = [part.strip(" .,;").replace("\0", " ") for part in ARROW.split(clause)]
            is_path = len(parts) > 1 or sentence != hidden  # there a bare name is something to click
            steps += [f"Click {part}" if is_path and _is_name(part) else part for part in parts if part]
    steps = [step for step in steps if not re.match(r"scroll\b", step, re.I) and not step.endswith(":")]
    goes = [step for step in steps if re.match(rf"(?:{GOES})\b", step, re.I) and not WEB_ADDRESS.search(step)]
    is_listed = len(re.findall(r"(?:^|\s)\d[.)]\s", hidden)) > 1 or bool(ARROW.search(hidden))
    is_orders = all(re.match(STARTS_STEP, step, re.I) for step in steps[1:]) and len(goes) > 0
    is_clicks = len(goes) > 1 or any(re.match("click|tap|press", step, re.I) for step in goes) or len(steps) > 2
    return steps if len(steps) > 1 and (is_listed or (is_orders and is_clicks)) else []


def _is_name(text: str) -> bool:
    return len(text.split()) <= 4 and not text.endswith(":") and not re.match(STARTS_STEP, text, re.I)


def address_in(step: str) -> str | None:
    found = WEB_ADDRESS.search(step)
    return found[0] if found and re.match(rf"(?:{GOES})\b", step, re.I) else None


def _target(step: str) -> str:
    if quoted := QUOTED.search(step):
        return quoted[quoted.lastindex or 0]
    return re.sub(rf"^(?:{GOES}|select|choose|pick)\s+", "", step, flags=re.I)


def _likeness(target: str, control: Control) -> float:
    label = control.label or f"{control.help} {control.markup}"
    if words.split(label) in (words.split(target), words.split(bare := FURNITURE.sub("", target))):
        return 1.0
    asked, said = words.content(bare), words.content(f"{label} {control.help} {control.markup}")
    overlap = 0.6 * words.covered(asked, said) + 0.3 * words.covered(words.content(label), asked)
    return 0.8 * overlap + 0.25 * closeness(bare, label) if overlap else 0.0


def by_likeness(step: str, page: Page) -> list[Control]:
    usable = [control for control in page.controls if not control.covered and not control.disabled]
    return sorted(usable, key=lambda control: (-_likeness(_target(step), control), control.veiled))


def bind_instruction(step: str, page: Page, *, exactly: bool = False) -> tuple[Control, str | None] | None:
    """The control, and the value to give it unless it is only clicked."""
    target, ranked = _target(step), by_likeness(step, page)
    scores = [_likeness(target, control) for control in ranked[:8]]
    rivals = [score for control, score in zip(ranked, scores, strict=False) if control.label != ranked[0].label]
    named = ranked[0] if scores and scores[0] >= 0.55 and scores[0] - max(rivals, default=0) >= 0.08 else None
    clicks = bool(re.match(rf"(?:{GOES}|select|choose|pick)\b", step, re.I))
    if named and clicks and scores[0] == 1:
        return _clicked(named)
    wish = read_wish(TYPED_INTO.sub(r"set \2 to \1", re.sub(rf"^(?:{GOES})\s", "choose ", step, flags=re.I)))
    fits = Ranker(wish).rank(settings_on(page, Route(start=page.url)))
    best = certain(fits) or next((fit for fit in fits[:1] if fit.is_exact and fit.value == fit.setting.value), None)
    if best and best.value is not None and (best.is_exact or not exactly):
        control = control_of(best.setting, best.value).on(page)
        return (control, best.value) if control else None
    saves = [control for control in ranked if is_save_button(control)]
    if "save" in words.split(step) and len(saves) == 1:
        return saves[0], None
    return _clicked(named) if named and clicks and not exactly else None


def _clicked(control: Control) -> tuple[Control, str | None]:
    if control.family:
        return control, control.label
    return control, ("off" if control.chosen else ON) if control.is_toggle else None

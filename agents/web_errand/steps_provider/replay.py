"""Follows a recipe in place of the planner, for as long as the page bears it out.

Its steps pass the same rules as anyone's. Once it is dropped, the errand goes on from the page that it has reached.
"""

from astra.agents.web_errand.attempt import Attempt
from astra.agents.web_errand.recipes.templates import PARTS
from astra.agents.web_errand.rules import refusal
from astra.agents.web_errand.schemas import Plan, Step
from astra.agents.web_errand.steps_provider.guest import introduce
from astra.agents.web_errand.steps_provider.moves import Stuck
from astra.agents.web_errand.steps_provider.table import set_table
from astra.tools.browser.page import Control
from astra.tools.browser.reading.kinds import FACETS
from astra.tools.browser.recipes import Recipe, RecipeStep, expand

REASON = "As the last time."


def follow(attempt: Attempt) -> Plan | None:
    """The recipe's next steps, or None once it does not fit."""
    if not (recipe := attempt.recipe):
        return None
    if attempt.only_looks and not recipe.steps and not _unsure_of(attempt, recipe):
        return Plan(reason=REASON)
    has_failed = bool(attempt.history) and attempt.history[-1].done is None
    try:
        steps = [] if has_failed else _next(attempt, recipe)
    except Stuck:
        steps = []
    if not steps and not has_failed and not attempt.is_stale(wait := Step(action="wait")):
        steps = [wait] if attempt.is_loading or attempt.gate.in_doubt or not attempt.form.controls else []
    if not steps:
        attempt.recipe = None
    return Plan(reason=REASON, steps=steps) if steps else None


def _next(attempt: Attempt, recipe: Recipe) -> list[Step]:
    while recipe.steps:
        step, facet = recipe.steps[0], recipe.steps[0].about.removeprefix("fixed ")
        control, differing = _find(attempt, step), _differing(attempt, recipe)
        if facet == "room" and "party" in differing:
            return []
        if facet in FACETS:
            if _is_set(attempt, facet):
                recipe.steps.pop(0)
                continue
            is_plain = control and step.times == 1 and not step.until_next and facet not in differing
            if not is_plain and (steps := set_table(attempt)):
                return steps
            if facet in differing:
                return []
            if step.until_next and not _find(attempt, recipe.steps[1]):
                return (
                    [turn for turn in [_bind(attempt, step, control, 1)] if not attempt.is_stale(turn)]
                    if control
                    else []
                )
        elif step.action in ("click", "press") and not step.optional and not attempt.gate.in_doubt:
            if steps := _left_undone(attempt, recipe):
                return steps
            if attempt.introduced and _unsure_of(attempt, recipe):
                return []
        times = expand(str(step.times), attempt.spellings)
        if not times.isdigit() or (not control and not step.optional and step.action == "click"):
            return []
        recipe.steps.pop(0)
        if control and int(times) and not step.until_next and not _is_needless(attempt, step, control):
            whole, rest = divmod(int(times), 24)
            return [_bind(attempt, step, control, count) for count in [24] * whole + [rest] if count]
    return []


def _find(attempt: Attempt, step: RecipeStep) -> Control | None:
    control = step.target.find(attempt.page, attempt.values.table() | attempt.spellings)
    if not control or attempt.form.choice(control).differences(attempt.wanted):
        return None
    bound = _bind(attempt, step, control, 1)
    is_offered = (
        step.action != "select"
        or "{" in bound.value
        or any(o.label == bound.value and not o.disabled for o in control.options)
    )
    return control if is_offered and not refusal(attempt, bound, control) else None


def _bind(attempt: Attempt, step: RecipeStep, control: Control, times: int) -> Step:
    return Step.on(control, step.action, expand(step.value, attempt.spellings), times)


def _is_needless(attempt: Attempt, step: RecipeStep, control: Control) -> bool:
    """The last booker gave a detail that this one has not, and the form does not insist on it."""
    key = step.value.strip("{}") if step.value.startswith("{") else None
    return (
        key is not None
        and key not in attempt.values.table() | attempt.spellings
        and not control.required
        and not step.about
        and key != "dial_code"
    )


def _left_undone(attempt: Attempt, recipe: Recipe) -> list[Step]:
    """What this booking needs and the last one did not, such as a party other than the site's default."""
    if _unsure_of(attempt, recipe) and (steps := set_table(attempt)):
        return steps
    is_last_on_page = attempt.introduced and not any(
        step.action != "click" and _find(attempt, step) for step in recipe.steps
    )
    is_press = (control := _find(attempt, recipe.steps[0])) is not None and control in attempt.form.buttons()
    steps = introduce(attempt) if is_last_on_page and is_press and attempt.form.asks_who else []
    return [step for step in steps if not attempt.is_stale(step)]


def _is_set(attempt: Attempt, facet: str) -> bool:
    return bool(getattr(attempt.chosen, facet) == getattr(attempt.wanted, facet))


def _differing(attempt: Attempt, recipe: Recipe) -> set[str]:
    """The facets that the recipe's own steps cannot set for this job."""
    parts = {part for part, value in recipe.pinned.items() if attempt.spellings[part] != value}
    facets = {facet for facet in FACETS if parts & set(PARTS[facet])} | ({"date"} if "today" in parts else set())
    return set() if attempt.action == "cancel" else facets


def _unsure_of(attempt: Attempt, recipe: Recipe) -> set[str]:
    """Those of them that no later step deals with, and that are not seen to be right."""
    ahead = {step.about.removeprefix("fixed ") for step in recipe.steps}
    doubtful = _differing(attempt, recipe) - ahead - ({"time"} if attempt.only_looks else set())
    return {facet for facet in doubtful if not _is_set(attempt, facet)}

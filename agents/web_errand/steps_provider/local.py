"""The planner for when there is no model: clear the way, set the table, say who, move on."""

import re
from urllib.parse import urlsplit

from astra.agents.web_errand.attempt import Attempt
from astra.agents.web_errand.rules import CONSENTING, refusal, unestablished
from astra.agents.web_errand.schemas import Plan, Step
from astra.agents.web_errand.steps_provider.explore import explore
from astra.agents.web_errand.steps_provider.guest import introduce, look_up, obvious, opening_choices
from astra.agents.web_errand.steps_provider.moves import Stuck
from astra.agents.web_errand.steps_provider.obstacles import handover, name_the_obstacle, stop_for_a_person
from astra.agents.web_errand.steps_provider.table import set_table
from astra.tools.browser.page import Control
from astra.tools.browser.reading.consent import LEGAL, NO
from astra.tools.browser.reading.fields import button_kind
from astra.tools.browser.reading.kinds import FACETS
from astra.tools.browser.reading.meaning import likeness, meaning
from astra.tools.browser.reading.offers import PRICE
from astra.tools.browser.reading.statements import statements

MOST_DETOURS = 6
WAY_IN_PATH = re.compile(r"\b(book(ings?)?|reserv\w*|appointments?)\b", re.I)
FORWARD = {
    "book": ("confirm", "book", "onward", "search", "save"),
    "change": ("save", "confirm", "change", "onward", "search", "book"),
    "cancel": ("cancel", "confirm", "onward"),
}
WAYS_IN = {
    "book": ("book", "search", "onward"),
    "change": ("manage", "change", "book"),
    "cancel": ("manage", "cancel", "change", "book"),
}


def plan_locally(attempt: Attempt) -> Plan:
    if attempt.gate.in_doubt:
        return _wait(attempt) or Plan(reason="The venue's answer is not clear.")
    try:
        for stage in (
            _clear_the_way,
            _find_the_booking,
            _work_the_form,
            _follow_a_link,
            _choose_first,
            _wait,
            explore,
            _turn_back,
        ):
            if plan := stage(attempt):
                return plan
    except Stuck as stuck:
        return (attempt.is_loading and _wait(attempt)) or Plan(reason=str(stuck), obstacle=stuck.obstacle)
    return name_the_obstacle(attempt)


def _first(attempt: Attempt, reason: str, controls: list[Control]) -> Plan | None:
    for control in controls:
        step = _choose_among(attempt, control)
        if not attempt.is_stale(step) and not refusal(attempt, step, control):
            return Plan(reason=reason, steps=[step])
    return None


def _choose_among(attempt: Attempt, button: Control) -> Step:
    """Several rooms or services may each have a "Book" button, and the first is no likelier than the rest."""
    offers = attempt.form.rivals(button) if button_kind(button) in ("book", "onward") else {}
    is_menu = any(button_kind(offer) != button_kind(button) for offer in offers.values()) and bool(button.href)
    if len(offers) < 2 or "" in offers or attempt.introduced or is_menu:
        return Step.on(button)
    choice = obvious(attempt, offers)
    return Step.on(offers[choice]) if choice else Step.on(button, "ask")


def _clear_the_way(attempt: Attempt) -> Plan | None:
    form = attempt.form
    if attempt.history and (last := attempt.history[-1]).control and "in the way" in (last.fault or ""):
        step = Step.on(last.control, "press", "Escape")  # a list or calendar has been left open
        if not attempt.is_stale(step):
            return Plan(reason="Something is in the way.", steps=[step])
    blocked = any(control.covered for control in attempt.page.controls)
    is_ours = blocked and (
        form.sets_table
        or form.fields("code", "reference", "name", "card")
        or form.buttons("cancel", "confirm", "save", "book")
        or _has_just_opened_it(attempt)
    )
    if (
        blocked
        and not form.sets_table
        and attempt.action == "book"
        and any(PRICE.search(c.lead_in + c.name) for c in form.buttons())
    ):
        refusals = [b for b in form.buttons() if NO.match(b.name) and button_kind(b) not in ("back", "cancel")]
        if plan := _first(attempt, "Decline the extras.", refusals):
            return plan
    is_terms = attempt.introduced and attempt.history[-1:] and LEGAL.search(attempt.history[-1].step.control)
    buttons = [
        button
        for kind in (("accept", "decline", "onward") if is_terms else ("decline", "accept", "onward"))
        for button in form.buttons(kind)
        if (blocked and not is_ours)
        or (not button.href and (button.floating or kind != "onward") and _is_about_cookies(attempt, button))
    ]
    return _first(
        attempt, "Something is in the way.", [button for button in buttons if not attempt.times_taken(button)]
    )


def _has_just_opened_it(attempt: Attempt) -> bool:
    """What comes up over the same page after a click on "Book" is the form, though it may still be loading."""
    last = next((taken for taken in attempt.history[:-3:-1] if taken.control), None)
    return bool(last and last.control and button_kind(last.control) == "book" and last.url == attempt.page.url)


def _is_about_cookies(attempt: Attempt, button: Control) -> bool:
    return "cookie" in f"{button.name} {button.markup}".lower() or meaning("sentence", button.caption) == "cookies"


def _find_the_booking(attempt: Attempt) -> Plan | None:
    if (
        attempt.action == "book"
        or not attempt.form.fields("reference")
        or (attempt.introduced and attempt.form.sets_table)
    ):
        return None
    if any(said.kind == "not_found" for said in statements(attempt.page.lines, attempt.form.dates)):
        raise Stuck("needs_person", "The venue's site could not find the booking.")
    if steps := [step for step in look_up(attempt) if not attempt.is_stale(step)]:
        return Plan(reason="Look the booking up.", steps=steps)
    field = attempt.form.fields("reference")[0]
    buttons = [button for button in attempt.form.buttons() if button.form == field.form and not button.href]
    kinds = (attempt.action, "manage", "search", "onward", "confirm")
    buttons = [button for kind in kinds for button in buttons if button_kind(button) == kind] + [
        b for b in buttons if b.submits
    ]
    return _first(attempt, "Look the booking up.", buttons)


def _work_the_form(attempt: Attempt) -> Plan | None:
    form, action = attempt.form, attempt.action
    if action != "book" and not attempt.introduced:
        return None
    begun = attempt.chosen.date or attempt.chosen.time or attempt.introduced
    starts_with_who = form.asks_who and any(not button.href for button in form.buttons("onward", "book"))
    if not (form.sets_table or begun or starts_with_who):
        return None
    steps = [] if action == "cancel" else set_table(attempt)
    if attempt.only_looks and _has_seen_the_times(attempt, steps):
        return Plan(reason="This is all that the site shows of its times.")
    if not steps and _is_time_for_details(attempt):
        if unfolding := _unfold(attempt) or (_lacks_a_facet(attempt) and (_ask_count(attempt) or explore(attempt))):
            return unfolding
        stop_for_a_person(attempt, can_go_on=bool(_forward(attempt)))
        steps = introduce(attempt)
    if attempt.only_looks:
        steps = [step for step in steps if not refusal(attempt, step, attempt.page.control(step.ref))]
    if steps := [step for step in steps if not attempt.is_stale(step)]:
        return Plan(reason="Fill in the form.", steps=steps)
    if attempt.is_loading and (waiting := _wait(attempt)):
        return waiting
    is_astray = set(attempt.chosen.differences(attempt.wanted)) & set(form.shown.differences(attempt.wanted)) - {"time"}
    if is_astray and action != "cancel":  # moving on would leave the wrong value behind
        return None
    return _first(attempt, "Move on.", _forward(attempt)) or _read_the_terms(attempt)


def _read_the_terms(attempt: Attempt) -> Plan | None:
    """A form may not go on until its terms have been opened and agreed to."""
    form = attempt.form
    if not attempt.introduced or attempt.action != "book" or any(not b.disabled for b in _forward(attempt)):
        return None
    links = [b for b in form.buttons() if b.zone == "main" and LEGAL.search(b.name) and (not b.href or "#" in b.href)]
    return _first(
        attempt, "Agree to the terms.", [b for b in form.buttons("accept") + links if not attempt.times_taken(b)]
    )


def _has_seen_the_times(attempt: Attempt, steps: list[Step]) -> bool:
    """Whether all that is left to do is to pick the time, or to say who is coming."""
    form = attempt.form
    searches = any(not button.href for button in form.buttons("search"))
    if not steps:
        return not (attempt.is_loading or (searches and (attempt.edited or not form.slots))) and (
            bool(form.listed_times) or (form.asks_who and attempt.chosen.date is not None)
        )
    control = attempt.page.control(steps[0].ref)
    assert control
    sets_time = form.kinds.get(control.ref) in ("time", "hour") and steps[0].action != "click"
    return form.choice(control).time is not None or (sets_time and not searches)


def _unfold(attempt: Attempt) -> Plan | None:
    """Part of a form may be in a closed section."""
    form, chosen = attempt.form, attempt.chosen
    lacks = not (chosen.date and chosen.time and (attempt.introduced or form.asks_who))
    lacks &= not any(not button.href for button in form.buttons("onward", "search"))
    hides_consent = any(CONSENTING in (taken.fault or "") for taken in attempt.history[-MOST_DETOURS:])
    if attempt.action != "book" or not (lacks or hides_consent):
        return None
    tried = sum(taken.control is not None and taken.control.opens for taken in attempt.history[-MOST_DETOURS:])
    closed = [
        b for b in form.buttons() if b.opens and not b.expanded and b.zone == "main" and not attempt.times_taken(b)
    ]
    closed = [
        b
        for b in closed
        if not b.name.isdigit() and not any(b in form.openers(facet) and getattr(chosen, facet) for facet in FACETS)
    ]
    return _first(attempt, "Open the next section.", closed) if tried < MOST_DETOURS else None


def _lacks_a_facet(attempt: Attempt) -> bool:
    """Whether this is the form's last page, and something is still to be set on it."""
    form = attempt.form
    is_last = form.asks_who and not form.buttons("onward", "search")
    return attempt.action == "book" and is_last and not attempt.introduced and bool(unestablished(attempt))


def _ask_count(attempt: Attempt) -> Plan | None:
    """The booker may know what an unexplained number is for."""
    if attempt.only_looks or not attempt.doubts_party or unestablished(attempt) != ["party"]:
        return None
    fields = [count.control for count in attempt.form.counts if count.control.takes_text or count.control.options]
    steps = [Step.on(field, "ask") for field in fields if not attempt.times_taken(field)]
    return Plan(reason="This may be the party size.", steps=steps[:1]) if steps else None


def _is_time_for_details(attempt: Attempt) -> bool:
    """Nobody's details are typed while the page still has to be asked for its times."""
    return bool(attempt.chosen.time) or not (attempt.edited and attempt.form.buttons("search"))


def _forward(attempt: Attempt) -> list[Control]:
    """The buttons that could carry the form on, the likeliest first."""
    form, kinds = attempt.form, FORWARD[attempt.action]
    forms = {control.form for control in form.controls if form.kinds.get(control.ref, "other") != "other"} - {""}
    forms |= {slot.form for slot in form.controls if slot.is_toggle and form.choice(slot).time} - {""}
    at_work = form.sets_table or form.asks_who or bool(form.fields("code"))
    start = min((attempt.page.place(c) for c in form.controls if form.kinds.get(c.ref, "other") != "other"), default=0)
    ranked = []
    for button in form.buttons():
        kind = button_kind(button)
        is_ours = button.form in forms
        if (
            button.zone != "main"
            or button.expanded
            or form.turns_calendar(button)
            or not (kind in kinds or (kind in ("other", "manage", "accept", "book") and button.submits and is_ours))
        ):
            continue
        if attempt.action == "cancel" and kind != "cancel" and form.sets_table:
            continue
        if kind == "book" and button.href and (at_work or attempt.introduced):
            continue
        if attempt.page.place(button) < start and (button.href or kind == "book") and not button.form:
            continue  # the site's own menu, or the button that opened the form
        if kind == "change" and attempt.action == "change" and attempt.chosen.time and not at_work:
            continue  # on a review page, it leads back
        order = kinds.index(kind) if kind in kinds else len(kinds)
        searches_first = kind == "search" and attempt.edited and not attempt.chosen.time
        is_aside = not button.submits and any(
            b.submits and b.form == button.form and button_kind(b) in kinds for b in form.buttons()
        )
        dismisses = button.floating and button.name.lower() == "cancel"  # as it does in most dialogs
        ranked.append(
            (
                (not searches_first, not button.floating, dismisses, not is_ours, bool(button.href), is_aside, order),
                button,
            )
        )
    return [button for _, button in sorted(ranked, key=lambda entry: entry[0])]


def _follow_a_link(attempt: Attempt) -> Plan | None:
    """From a home page to the form, or to where bookings are looked up."""
    action = attempt.action
    if attempt.gate.submissions or (action == "book" and (attempt.introduced or attempt.chosen.time)):
        return None
    followed = {taken.control.href or taken.control.name for taken in attempt.history if taken.control}
    named = [
        link
        for kind in WAYS_IN[action]
        for link in sorted(attempt.form.buttons(kind), key=lambda link: -likeness("button", link.name)[1])
    ]
    pathed = [link for link in attempt.form.buttons("other") if WAY_IN_PATH.search(urlsplit(link.href).path)]
    worded = [link for link in attempt.form.buttons("other", "confirm") if link.href and WAY_IN_PATH.search(link.name)]
    links = [
        link
        for link in named + pathed + worded
        if (link.href or link.name) not in followed
        and (link.href.startswith(("http", "javascript")) or not link.href)
        and link.href != attempt.page.url
        and not (link.submits and attempt.form.asks_who)
    ]
    menus = [c for c in attempt.form.buttons() if c.opens and not c.expanded and c.name not in followed and not c.form]
    return _first(attempt, "Look for the way in.", links + menus[:MOST_DETOURS])


def _choose_first(attempt: Attempt) -> Plan | None:
    """A form may show the rest of itself only once it knows the branch or the kind of booking."""
    if attempt.action != "book" or attempt.introduced or attempt.is_loading:
        return None
    steps = [step for step in opening_choices(attempt) if not attempt.is_stale(step)]
    steps = [step for step in steps if not refusal(attempt, step, attempt.page.control(step.ref))]
    return Plan(reason="Say what is being booked.", steps=steps[:1]) if steps else None


def _wait(attempt: Attempt) -> Plan | None:
    step = Step(action="wait")
    waits = sum(taken.step.action == "wait" for taken in attempt.history[-4:])
    return None if attempt.is_stale(step) or waits == 4 else Plan(reason="The page may still be loading.", steps=[step])


def _turn_back(attempt: Attempt) -> Plan | None:
    detours = sum(taken.step.action == "back" for taken in attempt.history)
    strayed = attempt.page.url != attempt.history[0].url and not attempt.introduced and not attempt.chosen.date
    if strayed and detours < MOST_DETOURS and not handover(attempt) and not attempt.is_stale(Step(action="back")):
        return Plan(reason="This page leads nowhere.", steps=[Step(action="back")])
    return None

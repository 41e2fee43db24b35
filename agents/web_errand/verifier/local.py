"""Reads the venue's answer without a model."""

import re

from astra.agents.web_errand.attempt import Attempt
from astra.agents.web_errand.schemas import Verdict
from astra.tools.browser.reading.fields import button_kind
from astra.tools.browser.reading.form import Table
from astra.tools.browser.reading.statements import Statement, find_reference, stated, statements

SUCCESS = {"book": ("confirmed",), "change": ("changed", "confirmed"), "cancel": ("cancelled",)}
UNSETTLED = re.compile(
    r"\b((?<!special )request(ed)?|[ei]nquiry|pending|provisional|awaiting|wait ?list|approv\w+)\b", re.I
)


def judge_locally(attempt: Attempt) -> Verdict:
    news = attempt.news()

    def said(*kinds: str) -> Statement | None:
        return next((statement for statement in news if statement.kind in kinds), None)

    if not attempt.gate.last:
        done = said("cancelled") if attempt.action == "cancel" else None
        return Verdict(result="confirmed", quote=done.text) if done else Verdict(result="go_on")
    is_good_news = any(
        s.alert and s.kind in (*SUCCESS[attempt.action], "requested", "thanks", "received") for s in news
    )
    complaint = None if is_good_news else next((statement for statement in news if statement.complains), None)
    full = said("full")
    if not wants_more(attempt) and not (complaint and attempt.form.sets_table):
        if found := said("requested"):
            return Verdict(result="requested", quote=found.text)
        if not said("payment") and (found := said(*SUCCESS[attempt.action]) or _implied(attempt, said("thanks"))):
            return Verdict(result="confirmed", quote=found.text)
        if found := said("received"):
            return Verdict(result="requested", quote=found.text)
    if attempt.lost or said("broken"):
        return Verdict(result="unknown")
    if full and (full.alert or not (wants_more(attempt) or attempt.form.slots)):
        return Verdict(result="unavailable", quote=full.text, reason="The venue has nothing free at that time.")
    if attempt.form.fields("card") or (attempt.form.buttons("pay") and said("payment")):
        return Verdict(
            result="needs_person", reason="The venue wants a deposit or card details, which only a person can give."
        )
    if complaint and complaint.kind == "call":
        return Verdict(result="needs_person", quote=complaint.text, reason="The venue asks to be phoned for this.")
    has_waited = attempt.history[-1].step.action == "wait" and not attempt.bound
    if attempt.gate.in_doubt and has_waited:
        return Verdict(result="unknown")
    return Verdict(result="go_on", quote=complaint.text if complaint else "")


def _implied(attempt: Attempt, thanks: Statement | None) -> Statement | None:
    """A page may show the result without announcing it."""
    form = attempt.form
    if attempt.action == "book":
        is_open = any(s.kind in ("received", "hedged") or UNSETTLED.search(s.text) for s in attempt.news())
        return thanks if find_reference(attempt.page, form.dates) and not is_open else None
    held = attempt.job.held
    if attempt.action == "cancel" or not held or not attempt.gate.last:
        return None
    # The booking's own page, which now gives the new details and none of the old.
    agrees = stated(form, attempt.wanted)
    old = Table(held.start.date(), held.start.time(), held.party)
    changed, still = old.differences(attempt.wanted), stated(form, old)
    if (
        changed
        and all(agrees.get(facet) and not still.get(facet) for facet in changed)
        and find_reference(attempt.page, form.dates)
        and form.buttons("cancel")
    ):
        return next(iter(statements(attempt.page.lines, form.dates)), None)
    return None


def wants_more(attempt: Attempt) -> bool:
    """Whether the page is still part of the form: it asks for a code, a card or a confirmation."""
    form, action = attempt.form, attempt.action
    if form.fields("code", "card"):
        return True
    kinds = {"book": ("confirm", "book"), "change": ("confirm", "save", "book"), "cancel": ("confirm", "cancel")}[
        action
    ]
    buttons = [button for button in form.buttons(*kinds) if button.zone == "main" and not button.disabled]
    buttons = [button for button in buttons if not button.href or button_kind(button) == "confirm"]
    said = {statement.kind for statement in attempt.news()}
    if action == "book":
        # A single page may keep its form, and put the news beside it.
        last = attempt.gate.last
        stays = last is not None and last.lines_before <= {line.text for line in attempt.page.lines}
        return any(
            not (stays and last and button.label == last.label)
            for button in buttons
            if button.submits or button_kind(button) == "confirm"
        )
    # A booking's own page keeps its buttons after a change.
    return bool(buttons) and ("review" in said or not (form.sets_table or said & {"changed", "cancelled"}))

"""The one reducer: every intent, from any tier or tap, is applied here."""

from typing import assert_never

from astra import decisions, planning
from astra.cards import card_key, summarise_chat
from astra.chats import Edit
from astra.intents import (
    NEW_PLAN,
    Accept,
    AskToBook,
    CallOff,
    Change,
    Decide,
    Intent,
    Origin,
    Propose,
    RefusedError,
    Reject,
    ReportBooked,
    Respond,
    Say,
    SetMode,
    Settle,
    Stop,
    Summarise,
)
from astra.plans import Plan

MOST_QUESTIONS_A_PLAN = 2
LONGEST_SAYING = 1000


def apply(edit: Edit, intent: Intent, origin: Origin) -> Plan | None:
    """Apply the intent and return the plan that it concerns, or raise RefusedError."""
    if isinstance(intent, Decide | Settle) and origin.read_by != "tap":
        raise RefusedError("That takes a tap.")
    match intent:
        case Propose():
            return planning.propose(edit, intent, origin)
        case Stop():
            decisions.stop(edit, origin)
        case SetMode():
            decisions.set_mode(edit, intent, origin)
        case Summarise():
            _answer(edit, summarise_chat(edit), origin)
        case Say():
            _say(edit, intent, origin)
        case _:
            plan = _find(edit, intent.plan)
            _apply_to_plan(edit, plan, intent, origin)
            plan.touched = edit.now
            return plan
    return None


def _find(edit: Edit, plan_id: str) -> Plan:
    plan = edit.chat.plans[-1] if plan_id == NEW_PLAN and edit.chat.plans else edit.chat.plan(plan_id)
    if plan is None:
        raise RefusedError("That plan is over.")
    return plan


def _apply_to_plan(
    edit: Edit,
    plan: Plan,
    intent: Change | Accept | Reject | Respond | CallOff | AskToBook | ReportBooked | Decide | Settle,
    origin: Origin,
) -> None:
    match intent:
        case Change():
            planning.change(edit, plan, intent, origin)
        case Accept():
            planning.accept(edit, plan, origin)
        case Reject():
            plan.suggestion = None
        case Respond():
            planning.respond(edit, plan, intent, origin)
        case CallOff():
            plan.cancelled, plan.suggestion, plan.question = True, None, None
            plan.sources["cancelled"] = [origin.source]
        case AskToBook():
            plan.requested = plan.carded = plan.needs_booking = True
            if plan.block:
                plan.refused.append(plan.block.move)  # words bring the button back; they do not press it
                plan.block = None
        case ReportBooked():
            decisions.report_booked(edit, plan, intent, origin)
        case Decide():
            decisions.decide(edit, plan, intent, origin)
        case Settle():
            decisions.settle(edit, plan, intent, origin)
        case _:
            assert_never(intent)


def _answer(edit: Edit, text: str, origin: Origin) -> None:
    if not origin.to_astra:
        raise RefusedError("That message was not put to Astra, so Astra stays quiet.")
    if origin.source in edit.answered:
        raise RefusedError("That message has had its answer.")
    edit.answered.add(origin.source)
    edit.say("answer", text)


def _say(edit: Edit, intent: Say, origin: Origin) -> None:
    text = intent.text.strip()[:LONGEST_SAYING]
    if not text:
        raise RefusedError("There is nothing to say.")
    if intent.about_plan is None:
        _answer(edit, text, origin)
        return
    plan = _find(edit, intent.about_plan)
    if plan.question or plan.questions_asked >= MOST_QUESTIONS_A_PLAN:
        raise RefusedError("Astra has asked enough about this plan; the card shows what is missing.")
    plan.question = text
    plan.questions_asked += 1
    if card_key(plan) in edit.chat.shown:  # otherwise the card will carry it
        edit.say("question", text)

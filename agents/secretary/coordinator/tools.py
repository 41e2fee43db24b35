"""The coordinator's tools. Each only adds an intent to the turn; the speaker is the author of the cited message."""

from collections.abc import Callable
from typing import Literal

from pydantic import validate_call

from astra.agents.secretary.coordinator.briefing import describe_plan, numbered
from astra.agents.secretary.turn import TURN
from astra.events import Message
from astra.intents import (
    NEW_PLAN,
    Accept,
    AskToBook,
    CallOff,
    Change,
    Intent,
    Propose,
    RefusedError,
    Reject,
    ReportBooked,
    Respond,
    Say,
    SetMode,
    Stop,
)
from astra.links import find_links
from astra.plans import Fields
from astra.when import resolve_when

Result = dict[str, object]


def _cited(number: int) -> Message:
    turn = TURN.get()
    message = numbered(turn).get(number)
    if message is None or message not in turn.reading.messages:
        raise RefusedError(f"#{number} is not a member's new message: cite one from under 'New messages'.")
    if message.forwarded:
        raise RefusedError(f"#{number} is forwarded, so it says nothing of what its sender wants.")
    return message


def _record(intent: Intent, number: int, doubt: str | None = None) -> Result:
    turn = TURN.get()
    plan = turn.intend(intent, _cited(number), "model")
    result: Result = {"recorded": describe_plan(turn.draft, plan) if plan else True}
    if doubt:
        result["left_open"] = f"The time is ambiguous: {doubt} Settle it from the chat if you can, or else `ask`."
    return result


def _pasted(link: str) -> str:
    """Astra opens this link with the booker's details in hand, so it must be one that a member really gave."""
    turn = TURN.get()
    given = [url for message in numbered(turn).values() for url in find_links(message.text)]
    given += turn.draft.chat.links.values()
    wanted = [url.rstrip("/") for url in find_links(link)]
    if match := next((url for url in given if url.rstrip("/") in wanted), None):
        return match
    raise RefusedError("Nobody pasted that link: copy one exactly from the chat, or leave it out.")


def _fields(
    number: int,
    plan_id: str | None,
    activity: str | None,
    venue: str | None,
    link: str | None,
    when: str | None,
    party: int | None,
) -> tuple[Fields, str | None]:
    draft = TURN.get().draft
    fields = Fields(activity=activity or None, venue=venue or None, url=_pasted(link) if link else None, party=party)
    if not when:
        return fields, None
    plan = draft.chat.plan(f"p{draft.chat.plans_made}" if plan_id == NEW_PLAN else plan_id or "")
    found = resolve_when(
        when,
        _cited(number).at.astimezone(draft.zone),
        activity=activity or (plan.activity if plan else None),
        day=plan.day if plan else None,
        at=plan.at if plan else None,
    )
    if not (found.day or found.at or found.doubt):
        raise RefusedError(f"{when!r} names no day or time. Write it like 'friday 7pm' or '5 March', or leave it out.")
    return fields.model_copy(update={"day": found.day, "at": found.at}), found.doubt


@validate_call
def propose_plan(
    message: int,
    activity: str,
    venue: str | None = None,
    link: str | None = None,
    when: str | None = None,
    party_size: int | None = None,
    invites_group: bool = True,
    asks_astra_to_book: bool = False,
    needs_booking: bool = True,
) -> Result:
    """Start a plan for an outing that is not yet under "Plans". The message's author is counted as going.

    Args:
        message: The number of the new message that proposes it.
        activity: A word or two: "dinner", "karaoke".
        venue: The name of one particular place, properly capitalised. Not a cuisine or an area.
        link: The place's web address, copied from the chat.
        when: The day, the time or both in plain English: "friday 7pm", "tomorrow", "5 March 19:30".
        party_size: Only a total that someone stated ("table for six"). Never your own count of replies.
        invites_group: False for a loose musing that does not yet ask anyone along.
        asks_astra_to_book: True if the message tells Astra to book it.
        needs_booking: False if there is nothing to reserve: a picnic, a walk, someone's home.
    """
    fields, doubt = _fields(message, None, activity, venue, link, when, party_size)
    return _record(Propose(fields, invites_group, asks_astra_to_book, needs_booking), message, doubt)


@validate_call
def change_plan(
    message: int,
    plan: str,
    settled: bool,
    venue: str | None = None,
    link: str | None = None,
    when: str | None = None,
    party_size: int | None = None,
    activity: str | None = None,
    reopen: list[Literal["venue", "day", "at", "party"]] | None = None,
) -> Result:
    """Fill in or alter a plan. Give only what changes. A settled change also revives a cancelled plan.

    Args:
        message: The number of the new message that brings the change.
        plan: The plan's id, or "new" for the plan that you proposed last.
        settled: True if the plan should now read this way. False for an idea that waits for others' agreement.
        venue: The name of one particular place. Another venue drops the old link, so give its link too if known.
        link: The place's web address, copied from the chat. Give the venue's name with it.
        when: A day, a time, both, or a shift: "saturday", "7:30pm", "30 minutes later". What you omit stays.
        party_size: Only a total that someone stated. Never your own count of replies.
        activity: A word or two.
        reopen: What the group has dropped with nothing yet in its place. "at" is the time of day; "party" goes
            back from a stated total to counting replies.
    """
    fields, doubt = _fields(message, plan, activity, venue, link, when, party_size)
    return _record(Change(plan, fields, settled, tuple(reopen or ())), message, doubt)


@validate_call
def answer_suggestion(message: int, plan: str, accepted: bool) -> Result:
    """Apply or drop a plan's `waiting_suggestion`, once the group has agreed to it or turned it down.

    Args:
        message: The number of the new message that agrees or objects.
        plan: The plan's id.
        accepted: Whether the group takes it.
    """
    return _record(Accept(plan) if accepted else Reject(plan), message)


@validate_call
def record_reply(
    message: int,
    plan: str,
    answer: Literal["in", "maybe", "out"],
    person: str | None = None,
    guests: int | None = None,
) -> Result:
    """Record whether one person is coming. It replaces their earlier reply.

    Args:
        message: The number of the new message that says so.
        plan: The plan's id, or "new" for the plan that you proposed last.
        answer: Whether they are coming.
        person: Leave out for the message's author. Otherwise the name of the person they speak for.
        guests: How many unnamed people they now bring in all ("me and my sister" is 1). Leave out if unchanged.
    """
    return _record(Respond(plan, answer, person or None, guests), message)


@validate_call
def cancel_plan(message: int, plan: str) -> Result:
    """Record that the outing is off for everyone. If a table is held, its booker is then asked to release it.

    Args:
        message: The number of the new message that calls it off.
        plan: The plan's id.
    """
    return _record(CallOff(plan), message)


@validate_call
def request_booking(message: int, plan: str) -> Result:
    """Record that someone wants Astra to book an existing plan, or to try again. It brings up a button to tap.

    Args:
        message: The number of the new message that asks.
        plan: The plan's id.
    """
    return _record(AskToBook(plan), message)


@validate_call
def note_own_booking(message: int, plan: str, reference: str | None = None) -> Result:
    """Record that the author has booked the plan as it now stands, or that the venue has confirmed it to them.

    Args:
        message: The number of the new message that says so. An intention ("I'll book") is not a booking.
        plan: The plan's id, or "new" for the plan that you proposed last.
        reference: The venue's code for the booking, if the message gives one.
    """
    if reference and reference.casefold() not in _cited(message).text.casefold():
        raise RefusedError("That reference is not in the message.")
    return _record(ReportBooked(plan, reference or None), message)


@validate_call
def stop_errands(message: int) -> Result:
    """Halt whatever Astra is doing or about to do at any venue. Plans and held tables stay. Astra confirms it itself.

    Args:
        message: The number of the new message that says to stop or hold off.
    """
    return _record(Stop(), message)


@validate_call
def set_mode(message: int, mode: Literal["ask", "auto"]) -> Result:
    """Choose whether free bookings wait for a tap ("ask") or go ahead unless stopped ("auto"). For admins only.

    Args:
        message: The number of the new message that asks for it.
        mode: The mode wanted.
    """
    return _record(SetMode(mode), message)


@validate_call
def say(message: int, text: str) -> Result:
    """Answer a message marked "to Astra", once. The whole group sees it.

    Args:
        message: The number of the new message that you answer.
        text: One or two plain sentences in the asker's language, with no markup.
    """
    return _record(Say(text), message)


@validate_call
def ask(message: int, plan: str, question: str) -> Result:
    """Put one short question to the group about a plan, when a real ambiguity would otherwise get it wrong.

    Args:
        message: The number of the new message that is ambiguous.
        plan: The plan's id, or "new" for the plan that you proposed last.
        question: Name the readings: "Tomorrow as in Friday or Saturday?"
    """
    return _record(Say(question, plan), message)


TOOLS: tuple[Callable[..., Result], ...] = (
    propose_plan,
    change_plan,
    answer_suggestion,
    record_reply,
    cancel_plan,
    request_booking,
    note_own_booking,
    stop_errands,
    set_mode,
    say,
    ask,
)

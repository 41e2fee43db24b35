"""The coordinator's tools for keeping a plan's record."""

from typing import Literal

from pydantic import validate_call

from astra.agents.secretary.coordinator.citing import Result, cited, fields_from, record, windows_from
from astra.intents import (
    Accept,
    AskToBook,
    AskVenue,
    Available,
    CallOff,
    Change,
    NoteCapacity,
    Propose,
    RefusedError,
    Reject,
    Repeat,
    ReportBooked,
    Respond,
    StartPoll,
)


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
    fields, doubt = fields_from(message, None, activity, venue, link, when, party_size)
    return record(Propose(fields, invites_group, asks_astra_to_book, needs_booking), message, doubt)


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
    fields, doubt = fields_from(message, plan, activity, venue, link, when, party_size)
    return record(Change(plan, fields, settled, tuple(reopen or ())), message, doubt)


@validate_call
def answer_suggestion(message: int, plan: str, accepted: bool) -> Result:
    """Apply or drop a plan's `waiting_suggestion`, once the group has agreed to it or turned it down.

    Accepting counts whoever suggested it as coming, unless they have given another reply.

    Args:
        message: The number of the new message that agrees or objects.
        plan: The plan's id.
        accepted: Whether the group takes it.
    """
    return record(Accept(plan) if accepted else Reject(plan), message)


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
        person: Leave out for the message's author. Otherwise the name of whoever of the group the reply is for.
        guests: How many outsiders they now bring in all ("me and my sister" is 1). Omit if unchanged.
    """
    return record(Respond(plan, answer, person or None, guests), message)


@validate_call
def record_availability(
    message: int, plan: str, can: list[str] | None = None, cannot: list[str] | None = None, person: str | None = None
) -> Result:
    """Record which days or hours one person can or cannot make, while the group is still looking for a time.

    Code works out the times that suit most, and counts them in if a day that they offered is chosen.

    Args:
        message: The number of the new message that says so.
        plan: The plan's id, or "new" for the plan that you proposed last.
        can: Each in plain English: "after 7pm", "wednesday or thursday", "only saturday morning", "any day".
        cannot: Likewise: "tuesday", "weekends", "before 6pm", "monday to wednesday next week". A bare
            time covers that time alone, so "6 is too late" is "after 6pm".
        person: Leave out for the message's author. Otherwise the name of whoever it is about.
    """
    return record(Available(plan, windows_from(message, plan, can or [], cannot or []), person or None), message)


@validate_call
def note_capacity(message: int, plan: str, people: int | None = None) -> Result:
    """Record how many the plan's table, room or lane holds at most. Code warns when the party outgrows it.

    Args:
        message: The number of the new message that says so.
        plan: The plan's id, or "new" for the plan that you proposed last.
        people: The limit, not the head count. Leave out if a limit no longer applies.
    """
    return record(NoteCapacity(plan, people), message)


@validate_call
def cancel_plan(message: int, plan: str) -> Result:
    """Record that the outing is off for everyone. If a table is held, its booker is then asked to release it.

    Args:
        message: The number of the new message that calls it off.
        plan: The plan's id.
    """
    return record(CallOff(plan), message)


@validate_call
def request_booking(message: int, plan: str) -> Result:
    """Record that someone wants Astra to book an existing plan, or to try again. It brings up a button to tap.

    Args:
        message: The number of the new message that asks.
        plan: The plan's id.
    """
    return record(AskToBook(plan), message)


@validate_call
def check_availability(
    message: int,
    plan: str | None = None,
    venue: str | None = None,
    link: str | None = None,
    when: str | None = None,
    party_size: int | None = None,
) -> Result:
    """Look on a place's site for free times, when someone wonders whether it has room. Astra posts what it finds.

    It books nothing and leaves the plan as it is.

    Args:
        message: The number of the new message that wonders.
        plan: The plan that it is about, if any. What you leave out is taken from it.
        venue: The place, if it is not the plan's.
        link: Its web address, copied from the chat.
        when: The day, the time or both in plain English.
        party_size: Only if the question names one.
    """
    fields, doubt = fields_from(message, plan, None, venue, link, when, party_size)
    if doubt:
        raise RefusedError(f"The time is ambiguous: {doubt}")
    return record(AskVenue(plan or None, fields), message)


@validate_call
def note_own_booking(message: int, plan: str, reference: str | None = None) -> Result:
    """Record that the author has booked the plan as it now stands, or that the venue has confirmed it to them.

    Args:
        message: The number of the new message that says so. An intention ("I'll book") is not a booking.
        plan: The plan's id, or "new" for the plan that you proposed last.
        reference: The venue's code for the booking, if the message gives one.
    """
    if reference and reference.casefold() not in cited(message).text.casefold():
        raise RefusedError("That reference is not in the message.")
    return record(ReportBooked(plan, reference or None), message)


@validate_call
def repeat_plan(message: int, plan: str, weekly: bool) -> Result:
    """Make a plan weekly as it now stands, or end its series. To skip one week, use `cancel_plan` alone.

    Args:
        message: The number of the new message that says so.
        plan: The plan's id, or "new" for the plan that you proposed last.
        weekly: True also when the usual day, time or place has changed for good. False ends the series.
    """
    return record(Repeat(plan, weekly), message)


@validate_call
def start_poll(message: int, plan: str, times: list[str] | None = None, venues: list[str] | None = None) -> Result:
    """Put a choice to a vote, when asked to or when members pull different ways. The winner becomes the plan.

    Args:
        message: The number of the new message that asks for a vote, or shows the split.
        plan: The plan's id, or "new" for the plan that you proposed last.
        times: The days or times that members have named, each in plain English. Give these or `venues`.
        venues: The places that members have named.
    """
    if times and venues:
        raise RefusedError("Put one thing to the vote at a time.")
    options = [fields_from(message, plan, None, None, None, when, None)[0] for when in times or []]
    options += [fields_from(message, plan, None, venue, None, None, None)[0] for venue in venues or []]
    return record(StartPoll(plan, tuple(options)), message)


PLAN_TOOLS = (
    propose_plan,
    change_plan,
    answer_suggestion,
    record_reply,
    record_availability,
    note_capacity,
    cancel_plan,
    request_booking,
    check_availability,
    note_own_booking,
    repeat_plan,
    start_poll,
)

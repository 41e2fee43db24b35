"""What an errand's outcome does to the plan's bookings, and what the group is told."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal

from astra import calendar, capacity, polls
from astra.bookings import Booking, Contact, Move, Outcome, Pending
from astra.buttons import settle_rows
from astra.cards import booking_line
from astra.chats import Edit
from astra.errands import Errand
from astra.intents import RefusedError
from astra.moves import wanted_move
from astra.plans import Approval, Block, Fields, Plan
from astra.reminders import notice_hours
from astra.wording import describe_booking, describe_details, describe_move, describe_start, describe_time, list_of

PATIENCE = {"requested": timedelta(hours=24), "unknown": timedelta(hours=2)}
SETTLE_BEFORE_START = timedelta(hours=3)
LEAST_PATIENCE = timedelta(minutes=15)
MOST_ALTERNATIVES = 4


def contact_for(edit: Edit, member: str) -> Contact:
    """A member's own details where they have given any, else the operator's."""
    own = edit.chat.members[member].contact
    contact = own if own.email or own.phone else edit.rules.contact
    return contact.model_copy(update={"name": own.name or contact.name or edit.chat.name_of(member)})


def new_booking(edit: Edit, plan: Plan, move: Move, booker: str, contact: Contact) -> Booking:
    booking = Booking(id=f"b{edit.next_serial()}", details=move.details, booker=booker, contact=contact)
    plan.bookings.append(booking)
    return booking


def carry_out_on_record(booking: Booking, move: Move, word: Literal["confirmed", "reported"]) -> None:
    booking.details = move.details
    booking.released = move.action == "cancel"
    booking.held = "no" if booking.released else word


def refuse(plan: Plan, move: Move, cause: Literal["refused", "handed_over"], reason: str) -> None:
    plan.block = Block(move=move, cause=cause, reason=reason)
    if move not in plan.refused:
        plan.refused.append(move)


def record_outcome(edit: Edit, plan: Plan, outcome: Outcome) -> None:
    """End the plan's errand."""
    errand = plan.errand
    assert errand
    plan.errand = plan.approval = None
    if outcome.status == "confirmed" and outcome.evidence is None:
        outcome = outcome.model_copy(update={"status": "unknown"})
    evidence = edit.keep("evidence", outcome.evidence) if outcome.evidence else None
    if outcome.status not in ("confirmed", "requested", "unknown"):
        _record_failure(edit, plan, errand, outcome)
        return

    move = errand.move
    held = plan.booking(move.booking)
    booking = held if held and move.action != "book" else new_booking(edit, plan, move, errand.booker, errand.contact)
    booking.reference = outcome.reference or booking.reference
    booking.manage_url = outcome.manage_url or booking.manage_url
    if outcome.status == "confirmed":
        booking.evidence = evidence
        booking.notice_hours = (
            notice_hours(outcome.evidence.text) if outcome.evidence else None
        ) or booking.notice_hours
        if outcome.evidence and move.action != "cancel" and booking.details.is_at(plan.venue, plan.url):
            known = plan.capacity if (plan.capacity or 0) >= move.details.party else None  # or they found a larger one
            plan.capacity = capacity.stated_in(outcome.evidence.text, move.details.party) or known
        _record_success(edit, plan, errand, booking)
    else:
        _record_pending(edit, plan, errand, booking, "requested" if outcome.status == "requested" else "unknown")


def _record_success(edit: Edit, plan: Plan, errand: Errand, booking: Booking) -> None:
    move = errand.move
    recount = move.action == "change" and booking.details.start == move.details.start
    carry_out_on_record(booking, move, "confirmed")
    if move.action == "book":
        text = booking_line(edit, plan, booking)
        if (old := plan.booking(move.booking)) and old.live:
            release = Move(action="cancel", details=old.details, booking=old.id)
            plan.approval = Approval(move=release, by=errand.booker)  # the tap on the swap covered this
        calendar.announce(edit, plan, booking, text)
    elif move.action == "change" and not recount:  # a new head count only shows on the card
        calendar.announce(edit, plan, booking, f"Moved: {describe_booking(booking, edit.wall)}")
    elif move.action == "cancel" and not plan.live_bookings:  # and so does the end of a swap
        calendar.announce(
            edit, plan, booking, f"Cancelled with the venue: {describe_details(move.details, edit.wall)}."
        )


def _record_pending(
    edit: Edit, plan: Plan, errand: Errand, booking: Booking, state: Literal["requested", "unknown"]
) -> None:
    until_start = errand.move.details.start - edit.wall
    wait = max(LEAST_PATIENCE, min(PATIENCE[state], until_start - SETTLE_BEFORE_START))
    booking.pending = Pending(id=errand.id, state=state, move=errand.move, deadline=edit.now + wait)
    text, name = booking_line(edit, plan, booking), edit.chat.name_of(errand.booker)
    if state == "requested":
        text += f"\n{name}, tell me when they answer."
    else:
        text += f"\nI will not send it again. {name}, please check your mail or ask the venue, then tell me."
    kind: Literal["result", "problem"] = "result" if state == "requested" else "problem"
    edit.say(kind, text, plan, rows=settle_rows(plan, booking), mentions=(errand.booker,))


def _record_failure(edit: Edit, plan: Plan, errand: Errand, outcome: Outcome) -> None:
    move = errand.move
    held = plan.booking(move.booking)
    reason = _without_secrets(outcome.reason, errand, held)
    offered = sorted(outcome.alternatives, key=lambda start: abs(start - move.details.start))[:MOST_ALTERNATIVES]
    if offered:
        same_day = all(start.date() == move.details.start.date() for start in offered)
        times = [describe_time(at.time()) if same_day else describe_start(at, edit.wall) for at in sorted(offered)]
        reason = f"{reason} They have {list_of(times, 'or')}.".strip()
    refuse(plan, move, "refused" if outcome.status == "unavailable" else "handed_over", reason)
    if errand.unwanted and wanted_move(plan, edit.wall) != move:
        return  # nobody is waiting for this table any more

    lines = [f"I could not {describe_move(plan, move, edit.wall)}.", reason]
    lines.append(f"Still held: {describe_booking(held, edit.wall)}" if held else "Nothing is booked.")
    # Once the venue knows who is asking, its page may be the booker's own, such as one for a deposit.
    own_page = outcome.link if errand.state == "committing" else None
    if outcome.status != "unavailable" and not own_page and (link := outcome.link or move.details.url):
        lines.append(
            f"{edit.chat.name_of(errand.booker)}, you can try it yourself at {_without_secrets(link, errand, held)}"
        )
    edit.say("problem", " ".join(filter(None, lines)), plan, mentions=(errand.booker,))
    _vote_on(edit, plan, offered)
    if own_page:
        edit.say(
            "problem", f"You can finish it with {move.details.venue} here: {own_page}", plan, private_to=errand.booker
        )
    elif outcome.status != "unavailable" and held and held.manage_url and move.action != "book":
        edit.say("problem", f"Your link for {held.details.venue}: {held.manage_url}", plan, private_to=held.booker)


def _vote_on(edit: Edit, plan: Plan, starts: list[datetime]) -> None:
    """Two people can simply agree on another time."""
    if len(plan.who("in")) > 2 and not edit.chat.muted:
        with suppress(RefusedError):
            options = tuple(Fields(day=start.date(), at=start.time()) for start in sorted(starts))
            polls.start(edit, plan, options, f"Which time at {plan.venue} instead?")
            edit.did("I put up a poll, as the venue was full and offered other times.", plan)


def _without_secrets(reason: str, errand: Errand, held: Booking | None) -> str:
    """A reason may quote the venue's page, and is shown to the whole group."""
    for secret in (held and held.manage_url, errand.contact.email, errand.contact.phone):
        reason = reason.replace(secret, "(hidden)") if secret else reason
    return reason

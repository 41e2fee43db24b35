"""Acts on each plan's next move: offers, errands and what the chat is shown. Nothing else starts an errand."""

from datetime import datetime, time, timedelta
from typing import assert_never

from astra.bookings import Booking
from astra.buttons import offer_rows, settle_rows
from astra.cards import booking_line, card, card_key, decision_key, link_request
from astra.chats import Edit, serial_key
from astra.decisions import must_decide
from astra.errands import Errand
from astra.moves import (
    AskForLink,
    AskForTap,
    AskToSettle,
    Go,
    Moment,
    Next,
    Nothing,
    approval_covers,
    next_move,
    wanted_move,
)
from astra.plans import Approval, Offer, Plan
from astra.posts import Post
from astra.store import Record
from astra.wording import capitalised, describe_move, describe_time

OBJECTION_WINDOW = timedelta(minutes=5)
CARD_IS_FRESH = timedelta(minutes=15)
"""So soon after the card, the group is still looking at it, and its first button needs no message of its own."""
ENDS_AFTER_START = timedelta(hours=3)
FORGOTTEN_AFTER = timedelta(days=2)
UNDATED_ENDS_AFTER = timedelta(days=30)


def reconcile(edit: Edit) -> dict[str, Next]:
    """Bring every plan's errand, offer and posts in line with it, and return the next move of each."""
    moves: dict[str, Next] = {}
    for plan in list(edit.chat.plans):
        _drop_what_lapsed(edit, plan)
        if _has_ended(edit, plan):
            _retire(edit, plan)
            continue
        moves[plan.id] = step = next_move(plan, _moment(edit, plan))
        _take(edit, plan, step)
        if plan.carded:
            edit.show(card(edit, plan))
            _show_decision(edit, plan, step)
    return moves


def _moment(edit: Edit, plan: Plan) -> Moment:
    quiet = not edit.chat.has_unread and edit.now >= plan.touched + edit.rules.quiet
    return Moment(edit.now, edit.wall, quiet, auto=edit.chat.mode == "auto" and not edit.rules.keyless)


def _drop_what_lapsed(edit: Edit, plan: Plan) -> None:
    if not plan.errand and plan.start and plan.start + ENDS_AFTER_START > edit.wall:
        # The plan has moved on past a table that was never changed.
        plan.bookings = [one for one in plan.bookings if one.details.start + ENDS_AFTER_START > edit.wall]
    move = wanted_move(plan, edit.wall)
    if plan.errand and plan.errand.state == "committing":
        asked = plan.errand.move
        same_table = move and move.action == asked.action and move.details.start == asked.details.start
        plan.errand.unwanted |= not (same_table and move and asked.details.is_at(move.details.venue, move.details.url))
        return
    if plan.errand and plan.errand.move != move:
        plan.errand = None
    if not approval_covers(plan, move):
        plan.approval = None
    if plan.block and plan.block.move != move:
        plan.block = None
    if move is None and plan.details and any(one.held != "no" and not one.pending for one in plan.bookings):
        plan.guessed.clear()  # the plan says just what is held


def _has_ended(edit: Edit, plan: Plan) -> bool:
    if plan.errand or any(one.details.start + ENDS_AFTER_START > edit.wall for one in plan.live_bookings):
        return False
    idle = edit.now - plan.touched
    if (plan.cancelled or not plan.carded) and idle > FORGOTTEN_AFTER:
        return True
    if plan.day is None:
        return idle > UNDATED_ENDS_AFTER
    return datetime.combine(plan.day, plan.at or time.max) + ENDS_AFTER_START < edit.wall


def _retire(edit: Edit, plan: Plan) -> None:
    edit.chat.plans.remove(plan)
    edit.close(decision_key(plan))
    edit.close(card_key(plan))
    if plan.carded:
        edit.put.append(Record("plan", serial_key(plan.number), plan.model_dump_json()))


def _take(edit: Edit, plan: Plan, step: Next) -> None:
    if not isinstance(step, AskForTap):
        plan.offer = None
    match step:
        case Go(move, booker):
            if plan.approval is None:
                edit.close(decision_key(plan), f"Going ahead: {describe_move(plan, move, edit.wall)}.")
            plan.approval = plan.approval or Approval(move=move, by=booker)
            plan.decided = True
            plan.errand = Errand(id=f"e{edit.next_serial()}", move=move, booker=booker)
        case AskForTap(move, by_hand, countdown):
            offer = plan.offer
            if not offer or (offer.move, offer.by_hand, bool(offer.goes_ahead_at)) != (move, by_hand, countdown):
                goes_ahead_at = edit.now + OBJECTION_WINDOW if countdown else None
                plan.offer = Offer(id=edit.next_serial(), move=move, by_hand=by_hand, goes_ahead_at=goes_ahead_at)
        case AskToSettle(booking):
            _ask_to_settle(edit, plan, booking)
        case AskForLink() | Nothing():
            pass
        case _:
            assert_never(step)


def _ask_to_settle(edit: Edit, plan: Plan, booking: Booking) -> None:
    assert booking.pending
    booking.pending.deadline = None
    ask = f"{edit.chat.name_of(booking.booker)}, please check your mail or ask {booking.details.venue}, then tell me."
    text = f"{booking_line(edit, plan, booking)}\n{ask}"
    edit.say("decision", text, rows=settle_rows(plan, booking), mentions=(booking.booker,))


def _show_decision(edit: Edit, plan: Plan, step: Next) -> None:
    """Whatever waits for a person gets one message, which is edited while the details move."""
    key = decision_key(plan)
    post = None
    if plan.offer and not plan.block:
        post = _decision(edit, plan, plan.offer)
    elif isinstance(step, AskForLink) and plan.details:
        post = Post(key=key, kind="decision", text=link_request(plan))
    shown = edit.chat.shown.get(key)
    # An edit notifies nobody, so another question, or another person to ask, takes a new message.
    if shown and (post is None or _topic(shown.post) != _topic(post)):
        edit.close(key, "That no longer waits for anyone: see the card.")
    if post is None:
        return
    if plan.offer and plan.offer.goes_ahead_at:  # a countdown always comes with a notification
        in_view = any(new.key == card_key(plan) for new in edit.said)
    else:
        in_view = edit.now - edit.chat.shown[card_key(plan)].posted <= CARD_IS_FRESH
    first = not (plan.decided or plan.bookings or shown)
    if first and (in_view or plan.asked_on_card == _topic(post)):
        plan.asked_on_card = _topic(post)
    else:
        edit.show(post)


def _topic(post: Post) -> str:
    return " ".join([*(button.label for button in post.buttons), *post.mentions])


def _decision(edit: Edit, plan: Plan, offer: Offer) -> Post:
    move = describe_move(plan, offer.move, edit.wall)
    held = plan.booking(offer.move.booking)
    whom = must_decide(plan, offer.move) or (held and held.booker)
    if offer.goes_ahead_at:
        at = describe_time(offer.goes_ahead_at.astimezone(edit.zone).time())
        text = f"At {at} I will {move}, unless someone stops me."
    elif offer.by_hand:
        text = f"I have no way to {move}. Could you tell the venue?"
    else:
        text = f"shall I {move}?" + ("" if held else " Not booked yet.")
    text = f"{edit.chat.name_of(whom)}, {text}" if whom else capitalised(text)
    mentions = (whom,) if whom else ()
    return Post(key=decision_key(plan), kind="decision", text=text, rows=offer_rows(plan), mentions=mentions)


def next_wake(edit: Edit) -> datetime | None:
    """When the chat next needs a turn if nothing else happens. None for a chat that is idle."""
    chat, quiet = edit.chat, edit.rules.quiet
    times = []
    if chat.has_unread and chat.last_heard and chat.unread_since:
        # A chat that never pauses is still read now and then.
        return min(chat.last_heard + quiet, chat.unread_since + 4 * quiet)
    for plan in chat.plans:
        settled = plan.touched + quiet
        if isinstance(next_move(plan, Moment(edit.now, edit.wall, quiet=True)), Go):
            times.append(settled)
        if plan.offer and plan.offer.goes_ahead_at:
            times.append(max(plan.offer.goes_ahead_at, settled))
        if not plan.errand:
            times += [one.pending.deadline for one in plan.bookings if one.pending and one.pending.deadline]
    return min(times, default=None)

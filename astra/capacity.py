"""How many the table or room holds, and what Astra does when the party outgrows it."""

import re

from astra.chats import Edit
from astra.intents import NoteCapacity, RefusedError
from astra.planning import MOST_PEOPLE
from astra.plans import Plan

_ROOM = r"\b(?:table|room|booth|lane|court|pod|suite)s?\b"
_LIMIT = re.compile(
    rf"""{_ROOM}[^.!\n]{{0,40}}?\b(?:up\s+to|max(?:imum)?(?:\s+of)?|capacity(?:\s+of)?|holds|fits|seats)
    [\s:.]*(\d\d?)\b(?![:.]\d|\s*-?\s*(?:h|min|day|week|[ap]m|%))""",
    re.IGNORECASE | re.VERBOSE,
)


def stated_in(confirmation: str, party: int) -> int | None:
    """The limit that a venue's confirmation gives for what it has booked. A page that lists several says nothing."""
    limits = {int(found[1]) for found in _LIMIT.finditer(confirmation)}
    return limit if len(limits) == 1 and (limit := limits.pop()) >= party else None


def note(plan: Plan, intent: NoteCapacity, source: str) -> None:
    if intent.people is not None and not 1 <= intent.people <= MOST_PEOPLE:
        raise RefusedError(f"A table or room holds 1 to {MOST_PEOPLE} people, not {intent.people}.")
    plan.capacity, plan.sources["capacity"] = intent.people, [source]


def warning(plan: Plan) -> str:
    if not plan.is_outgrown:
        return ""
    return (
        f"You are {plan.party}, and the table or room{f' at {plan.venue}' if plan.venue else ''} holds {plan.capacity}."
    )


def warn_once(edit: Edit, plan: Plan) -> None:
    """A booking that has to change brings a message of its own, which carries the warning."""
    if not plan.is_outgrown or plan.warned_of_capacity == plan.capacity:
        return
    plan.warned_of_capacity = plan.capacity
    if edit.may_speak_up and not (plan.live_bookings or any(post.kind == "card" for post in edit.said)):
        edit.spoke_up()
        edit.say("problem", warning(plan), plan)
        edit.did("I spoke up, as the party had outgrown its table or room.", plan)

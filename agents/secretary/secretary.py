"""The secretary takes one turn of one chat."""

from collections.abc import Iterable

from google.adk.agents import BaseAgent, SequentialAgent
from google.adk.models import BaseLlm

from astra.agents.running import bound, run_agent
from astra.agents.secretary.attention import build_attention
from astra.agents.secretary.coordinator import build_coordinator
from astra.agents.secretary.reconciler import build_reconciler
from astra.agents.secretary.turn import TURN, Turn
from astra.agents.services import Services
from astra.chats import Chat
from astra.events import ASTRA, Message
from astra.members import present
from astra.private import agenda
from astra.tools.models import metered, paid_by
from astra.turns import Reading, TurnRecord

MOST_NEW_MESSAGES = 60
EARLIER_MESSAGES = 30


def build_secretary(model: BaseLlm | None) -> BaseAgent:
    return SequentialAgent(
        name="secretary",
        description="One turn of one chat.",
        sub_agents=[build_attention(), build_coordinator(model), build_reconciler()],
    )


def _as_they_now_read(messages: Iterable[Message]) -> list[Message]:
    """A message that was edited before anyone read it counts once, in its first place and its last words."""
    latest: dict[str, Message] = {}
    for message in messages:
        first = latest.get(message.id, message)
        latest[message.id] = message.model_copy(update={"edited": first.edited})
    return list(latest.values())


async def _elsewhere(chat: Chat, services: Services) -> tuple[str, ...]:
    lines: list[str] = []
    for group in chat.groups if chat.private_to and chat.has_unread else []:
        there, member = await services.archive.draft(group), str(chat.private_to)
        plans = agenda(there, member) if member in present(there.chat) and not there.chat.removed else []
        if plans and await services.channel.still_has(group, member):
            lines += plans
    return tuple(lines)


async def take_turn(chat: str, services: Services, *, most: int = MOST_NEW_MESSAGES) -> TurnRecord:
    """Read the chat's unread messages, update its plans, and queue the posts and errands that follow."""
    archive = services.archive
    start = await archive.draft(chat)
    unread = await archive.unread(start.chat, most)
    batch = _as_they_now_read(unread.values())
    reading = Reading(
        since=start.chat.read,
        # The last that was heard may since have been erased.
        until=max([*map(int, unread), start.chat.read, 0 if len(unread) == most else start.chat.heard]),
        messages=[message for message in batch if message.author.id != ASTRA],
    )
    history = await archive.history(start.chat, EARLIER_MESSAGES)
    record = TurnRecord(at=start.now, messages=[message.id for message in reading.messages])
    elsewhere = await _elsewhere(start.chat, services)
    with paid_by(chat), metered() as usage:
        turn = Turn(services, start, history, batch, reading, record, usage, elsewhere)
        with bound(TURN, turn):
            await run_agent(build_secretary(services.model), services, "Take a turn.")
    return turn.record

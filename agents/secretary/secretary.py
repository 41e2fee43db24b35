"""The secretary takes one turn of one chat."""

from google.adk.agents import BaseAgent, SequentialAgent
from google.adk.models import BaseLlm

from astra.agents.running import bound, run_agent
from astra.agents.secretary.attention import build_attention
from astra.agents.secretary.coordinator import build_coordinator
from astra.agents.secretary.reconciler import build_reconciler
from astra.agents.secretary.turn import TURN, Turn
from astra.agents.services import Services
from astra.events import ASTRA
from astra.tools.models import metered
from astra.turns import Reading, TurnRecord

MOST_NEW_MESSAGES = 60
EARLIER_MESSAGES = 30


def build_secretary(model: BaseLlm | None) -> BaseAgent:
    return SequentialAgent(
        name="secretary",
        description="One turn of one chat.",
        sub_agents=[build_attention(), build_coordinator(model), build_reconciler()],
    )


async def take_turn(chat: str, services: Services) -> TurnRecord:
    """Read the chat's unread messages, update its plans, and queue the posts and errands that follow."""
    archive = services.archive
    start = await archive.draft(chat)
    unread = await archive.unread(start.chat, MOST_NEW_MESSAGES)
    batch = list(unread.values())
    reading = Reading(
        since=start.chat.read,
        until=max(map(int, unread), default=start.chat.read),
        messages=[message for message in batch if message.author.id != ASTRA],
    )
    history = await archive.history(start.chat, EARLIER_MESSAGES)
    record = TurnRecord(at=start.now, messages=[message.id for message in reading.messages])
    with metered() as usage, bound(TURN, Turn(services, start, history, batch, reading, record, usage)) as turn:
        await run_agent(build_secretary(services.model), services, "Take a turn.")
    return turn.record

"""Decides locally whether the new messages are worth reading. Waking is not speaking."""

import asyncio

from google.adk.agents import BaseAgent

from astra.agents.running import CodeAgent, Report
from astra.agents.secretary.turn import TURN, Turn
from astra.chats import Edit
from astra.commands import parse_command
from astra.events import ALARM, Message
from astra.inbox import names_astra
from astra.tools.local.reader import Context, is_foreign, says_stop, worth_reading


async def _cause_to_wake(turn: Turn, message: Message) -> str | None:
    if message.to_astra or message.author.id == ALARM:
        return "is meant for Astra"
    if message.attachment and turn.services.model and not message.forwarded:
        return f"has a {message.attachment.kind}"
    if not message.text:
        return None
    return "may concern a plan" if await asyncio.to_thread(worth_reading, message, turn.context_of(message)) else None


def _has_foreign_talk(turn: Turn) -> bool:
    return any(is_foreign(message, turn.context_of(message)) for message in turn.talk if message.text)


async def _attend() -> Report:
    turn = TURN.get()
    if turn.services.model and turn.talk:
        turn.reading.foreign = await asyncio.to_thread(_has_foreign_talk, turn)
        if turn.reading.foreign:
            turn.record.tier = "model"
            return Report("Awake: the talk is in a language that only the model can read.")
    for message in turn.talk:
        if cause := await _cause_to_wake(turn, message):
            turn.record.tier = "model" if turn.services.model else "local"
            return Report(f"Awake: {message.author.name}'s message {cause}.")
    turn.record.why = "No message looked like part of a plan." if turn.talk else "Nothing new needed judging."
    return Report(f"Asleep. {turn.record.why}")


async def must_stop_at_once(draft: Edit, message: Message, *, elsewhere: bool = False) -> bool:
    """While something is under way, here or `elsewhere`, "astra stop" does not wait for a turn or a model."""
    chat = draft.chat
    under_way = elsewhere or chat.checks or any(plan.is_under_way for plan in chat.plans)
    if not under_way or not (message.to_astra or names_astra(message.text)) or parse_command(message):
        return False
    context = Context(draft.zone, chat.plans, [], {who: member.name for who, member in chat.members.items()})
    return await asyncio.to_thread(says_stop, message.model_copy(update={"to_astra": True}), context)


def build_attention() -> BaseAgent:
    return CodeAgent(name="attention", description="Is this worth reading?", work=_attend)

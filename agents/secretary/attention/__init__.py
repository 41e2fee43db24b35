"""Decides locally whether the new messages are worth reading. Waking is not speaking."""

import asyncio

from google.adk.agents import BaseAgent

from astra.agents.running import CodeAgent, Report
from astra.agents.secretary.turn import TURN
from astra.tools.local.reader import worth_reading


async def _attend() -> Report:
    turn = TURN.get()
    for message in turn.reading.messages:
        if message.to_astra or await asyncio.to_thread(worth_reading, message, turn.context_of(message)):
            turn.record.tier = "model" if turn.services.model else "local"
            cause = "is put to Astra" if message.to_astra else "may concern a plan"
            return Report(f"Awake: {message.author.name}'s message {cause}.")
    turn.record.why = "No message looked like part of a plan." if turn.reading.messages else "Nothing new was said."
    return Report(f"Asleep. {turn.record.why}")


def build_attention() -> BaseAgent:
    return CodeAgent(name="attention", description="Is this worth reading?", work=_attend)

"""Stores the turn: applies its intents, then holds each plan against its booking."""

import asyncio

from google.adk.agents import BaseAgent

from astra.agents.running import CodeAgent, Report
from astra.agents.secretary.turn import TURN
from astra.tools.memory.statements import tells_of_needs
from astra.turns import conclude


async def _reconcile() -> Report:
    turn = TURN.get()
    await asyncio.to_thread(turn.obey_commands)
    turn.reading.tells_of_needs = await asyncio.to_thread(any, (tells_of_needs(one.text) for one in turn.talk))
    record, usage = turn.record, turn.usage
    record.model_calls, record.model_failures = usage.calls, usage.failures
    record.prompt_tokens, record.output_tokens = usage.prompt_tokens, usage.output_tokens
    turn.record = await turn.services.archive.edit(
        turn.start.chat.id, lambda edit: conclude(edit, turn.reading, record)
    )
    moves = ", ".join(f"{plan}: {move}" for plan, move in turn.record.moves.items()) or "no plan"
    return Report(f"Next moves: {moves}. New messages: {len(turn.record.said)}.")


def build_reconciler() -> BaseAgent:
    return CodeAgent(name="reconciler", description="Plan against booking: card, questions, errands.", work=_reconcile)

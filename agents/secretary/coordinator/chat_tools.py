"""The coordinator's tools for speaking, and for what a group asks of Astra itself."""

import asyncio
from typing import Literal

from pydantic import validate_call

from astra.agents.secretary.coordinator.citing import Result, record
from astra.commands import city_intent
from astra.intents import Explain, Hush, Say, SetMode, Stop, Summarise


@validate_call
def stop_errands(message: int) -> Result:
    """Halt whatever Astra is doing or about to do at any venue. Plans and held tables stay. Astra confirms it itself.

    Args:
        message: The number of the new message that says to stop or hold off.
    """
    return record(Stop(), message)


@validate_call
def set_mode(message: int, mode: Literal["ask", "auto"]) -> Result:
    """Choose whether free bookings wait for a tap ("ask") or go ahead unless stopped ("auto"). For admins only.

    Args:
        message: The number of the new message that asks for it.
        mode: The mode wanted.
    """
    return record(SetMode(mode), message)


@validate_call
def say(message: int, text: str) -> Result:
    """Answer a message marked "to Astra", once. The whole group sees it.

    Args:
        message: The number of the new message that you answer.
        text: One or two plain sentences in the asker's language, with no markup.
    """
    return record(Say(text), message)


@validate_call
def ask(message: int, plan: str, question: str) -> Result:
    """Put one short question to the group about a plan, when a real ambiguity would otherwise get it wrong.

    Args:
        message: The number of the new message that is ambiguous.
        plan: The plan's id, or "new" for the plan that you proposed last.
        question: Name the readings: "Tomorrow as in Friday or Saturday?"
    """
    return record(Say(question, plan), message)


@validate_call
def be_quiet(message: int, quiet: bool) -> Result:
    """Stop all unasked messages, or take that back. Plans are still followed. Astra confirms it itself.

    Args:
        message: The number of the new message, put to Astra, that asks for it.
        quiet: False when they say that Astra may speak again.
    """
    return record(Hush(quiet), message)


@validate_call
def tell_plans(message: int) -> Result:
    """Answer "what's the plan?" with every plan and its booking. In private it covers their week in all their groups.

    Args:
        message: The number of the new message, put to Astra, that asks.
    """
    return record(Summarise(), message)


@validate_call
def explain_actions(message: int) -> Result:
    """Answer "why did you do that?" from the record of what Astra did and why. Never guess at reasons yourself.

    Args:
        message: The number of the new message, put to Astra, that asks.
    """
    return record(Explain(), message)


@validate_call
async def set_city(message: int, city: str) -> Result:
    """Record where the group lives, which sets its time zone. Astra confirms it itself.

    Args:
        message: The number of the new message, put to Astra, that names it.
        city: "Leeds, United Kingdom" or "Portland, Maine". For a village or district, the nearest large city.
    """
    return record(await asyncio.to_thread(city_intent, city), message)


CHAT_TOOLS = (stop_errands, set_mode, be_quiet, set_city, tell_plans, explain_actions, say, ask)

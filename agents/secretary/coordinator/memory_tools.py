"""The coordinator's tools for memory. They reach only the chat whose turn it is."""

import asyncio
from datetime import datetime
from typing import Literal

from pydantic import validate_call

from astra.agents.secretary.coordinator.briefing import numbered
from astra.agents.secretary.coordinator.citing import Result, cited, record
from astra.agents.secretary.turn import TURN
from astra.intents import AskMemory, PinNote, Say
from astra.memory.summaries import LONGEST_LINE
from astra.memory.telling import stamp
from astra.memory.words import clipped
from astra.tools.memory.requests import doubt_about_erasing
from astra.tools.memory.service import ChatMemoryService


@validate_call
async def recall(query: str) -> Result:
    """Search everything that was ever said in this chat, and its summaries, by words and by meaning.

    Args:
        query: A question or key words. Name the person and the month or date, if you know them.
    """
    turn = TURN.get()
    zone, new = turn.start.zone, {message.id for message in turn.batch}
    service = ChatMemoryService(turn.services.store, zone, turn.services.searcher)
    found = await service.search_memory(app_name="astra", user_id=turn.start.chat.id, query=query)
    hits = [
        {
            "at": entry.timestamp and stamp(datetime.fromisoformat(entry.timestamp), zone),
            "by": entry.author,
            "text": clipped("".join(part.text or "" for part in entry.content.parts or []), LONGEST_LINE),
        }
        | {mark: True for mark, is_so in entry.custom_metadata.items() if is_so}
        for entry in found.memories
        if entry.id not in new
    ]
    return {"found": hits}


@validate_call
def pin_note(message: int, note: str, instead_of: str | None = None) -> Result:
    """Keep a short note in view in every later turn, until you take it down.

    Args:
        message: The number of the new message that gives rise to it.
        note: One sentence. Leave it empty to only take down `instead_of`.
        instead_of: The exact text of a pinned note that is no longer needed.
    """
    return record(PinNote(note, instead_of), message)


@validate_call
async def ask_memory(
    message: int,
    request: Literal["show", "feedback", "forget_that", "forget_about", "forget_me"],
    message_to_forget: int | None = None,
) -> Result:
    """Pass on what a message to Astra wants of its memory of the author. Astra does it and answers by itself.

    Args:
        message: The number of the new message, put to Astra, that asks.
        request: "show" sends them, in private, what Astra knows about them. "feedback" is for a correction, for
            something to remember, and for "too chatty" or "you should have said something". "forget_that" erases one
            of their messages, "forget_about" what they said on a matter that the message names, and "forget_me" all
            of them. Erasing cannot be undone, so "forget it" or "forget Friday" is not this.
        message_to_forget: For "forget_that", the number of the message that is meant.
    """
    if doubt := await asyncio.to_thread(doubt_about_erasing, request, cited(message).text):
        return record(Say(doubt), message)
    meant = numbered(TURN.get()).get(message_to_forget or 0)
    return record(AskMemory(request, meant.id if meant else None), message)


MEMORY_TOOLS = (recall, pin_note, ask_memory)

"""What a chat wants of its memory. A turn only notes it; the work is done beside the turns, so that it delays none."""

from datetime import datetime, timedelta

from astra.chats import Ask, Chat, Edit, Pin
from astra.events import ANONYMOUS
from astra.intents import AskMemory, Origin, PinNote, RefusedError
from astra.memory.words import clipped

ASLEEP_AFTER = timedelta(minutes=30)
TENDED_EVERY = 100
"""In serials. A chat that never falls asleep is condensed and filed too."""
MOST_ASKS = 20
MOST_PINS = 12
LONGEST_PIN = 240


def ask(edit: Edit, intent: AskMemory, origin: Origin) -> None:
    if origin.speaker == ANONYMOUS:
        raise RefusedError("I cannot tell who you are while you write as the group.")
    if origin.source in edit.answered:
        raise RefusedError("That message has had its answer.")
    if len(edit.chat.asks) >= MOST_ASKS:
        raise RefusedError("I am behind with such requests: ask me again in a minute.")
    edit.answered.add(origin.source)
    about = intent.about or origin.reply_to
    edit.chat.asks.append(
        Ask(request=intent.request, member=origin.speaker, message=origin.source, about=about, topic=origin.topic)
    )


def pin(chat: Chat, intent: PinNote, origin: Origin) -> None:
    text = clipped(intent.text, LONGEST_PIN)
    pins = [one for one in chat.pins if one.text not in (intent.instead_of, text)]
    if text and len(pins) >= MOST_PINS:
        raise RefusedError(f"{MOST_PINS} notes are pinned already: replace one that is no longer needed.")
    chat.pins = [*pins, Pin(text=text, source=origin.source)] if text else pins


def falls_asleep_at(chat: Chat) -> datetime | None:
    """None once all that was heard has been enshrined."""
    return chat.last_heard + ASLEEP_AFTER if chat.last_heard and chat.heard > chat.enshrined else None


def memory_due(edit: Edit) -> datetime | None:
    chat = edit.chat
    if chat.asks or chat.pressing > chat.tended or chat.read > chat.tended + TENDED_EVERY:
        return edit.now
    return None if chat.has_unread else falls_asleep_at(chat)

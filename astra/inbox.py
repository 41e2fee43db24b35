"""Takes in what members do. A message waits for the next turn; a tap needs no judgment and acts at once."""

import re
import unicodedata

from astra import legs
from astra.buttons import intent_of
from astra.cards import summarise_chat
from astra.chats import Edit
from astra.events import Message, Tap
from astra.intents import Origin, RefusedError
from astra.members import meet
from astra.reducer import apply
from astra.transcripts.typed import newest_button, tapped_label

REMEMBERED_EVENTS = 300
LONGEST_MESSAGE = 4096

_NAMES_ASTRA = re.compile(r"(?<![\w./])@?astra\b(?![./-]\w)", re.IGNORECASE)


def is_new(edit: Edit, event_id: str) -> bool:
    """True once for each event, however often a channel delivers it."""
    chat = edit.chat
    if event_id in chat.recent_events:
        return False
    chat.recent_events = [*chat.recent_events[1 - REMEMBERED_EVENTS :], event_id]
    return True


def hear(edit: Edit, message: Message) -> None:
    if not is_new(edit, message.id):
        return
    chat = edit.chat
    meet(chat, message.author)
    to_astra = not message.forwarded and (message.to_astra or bool(_NAMES_ASTRA.search(message.text)))
    if not chat.has_unread:
        chat.unread_since = edit.now
    text = unicodedata.normalize("NFKC", message.text[:LONGEST_MESSAGE])  # phones type odd spaces and wide digits
    edit.keep("message", message.model_copy(update={"to_astra": to_astra, "text": text}))
    chat.heard, chat.last_heard = chat.serial, edit.now


def press(edit: Edit, tap: Tap) -> str | None:
    """Apply a tap. Returns what to tell the person if it changed nothing."""
    if not is_new(edit, tap.id):
        return None
    meet(edit.chat, tap.author)
    try:
        apply(edit, intent_of(tap.data), Origin(tap.author.id, tap.id, "tap", admin=tap.author.admin, to_astra=True))
    except RefusedError as refusal:
        return str(refusal)
    return None


def take_typed(edit: Edit, message: Message) -> None:
    """A typed chat has only lines, so one may be a tap, or the answer that an errand waits for."""
    label = tapped_label(message.text)
    if label is None:
        if not legs.answer(edit, message.author.id, message.text):
            hear(edit, message)
        return
    if button := newest_button(edit.chat, label):
        remark = press(edit, Tap(id=message.id, at=message.at, author=message.author, data=button.data))
    else:
        remark = f"There is no [{label}] button now. {summarise_chat(edit)}"
    if remark:
        meet(edit.chat, message.author)
        edit.say("answer", remark, private_to=message.author.id)

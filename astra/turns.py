"""The end of a turn: its intents are applied to the chat as it now stands, and the turn is put on record."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from astra.cards import summarise_chat, summarise_plan
from astra.chats import Edit
from astra.events import Message
from astra.intents import Intent, Origin, RefusedError
from astra.reconcile import reconcile
from astra.reducer import apply


class TurnRecord(BaseModel):
    """Why Astra spoke or kept silent."""

    at: datetime
    messages: list[str] = []
    tier: Literal["asleep", "local", "model"] = "asleep"
    why: str = ""
    intents: list[str] = []
    moves: dict[str, str] = {}
    said: list[str] = []
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    model_failures: list[str] = []

    @property
    def woke(self) -> bool:
        return self.tier != "asleep"


@dataclass
class Reading:
    """What was made of the messages after the serial `since`, up to `until`."""

    since: int
    until: int
    messages: list[Message]
    intents: list[tuple[Intent, Origin]] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)
    """By message id, what to tell someone whose request changed nothing."""


def conclude(edit: Edit, reading: Reading, record: TurnRecord) -> TurnRecord:
    record = record.model_copy(deep=True)
    if edit.chat.read != reading.since:
        return record  # another turn has read these messages meanwhile
    edit.chat.read = reading.until
    edit.chat.unread_since = edit.now if edit.chat.has_unread else None

    refusals, concerned = dict(reading.refusals), {}
    for intent, origin in reading.intents:
        try:
            if plan := apply(edit, intent, origin):
                concerned[origin.source] = plan
            record.intents.append(f"{origin.source}: {type(intent).__name__}")
        except RefusedError as refusal:
            if origin.to_astra:
                refusals[origin.source] = str(refusal)
    record.moves = {plan: type(step).__name__ for plan, step in reconcile(edit).items()}

    for text in dict.fromkeys(text for source, text in refusals.items() if source not in edit.answered):
        edit.say("answer", text)
    addressed = [message for message in reading.messages if message.to_astra]
    if addressed and not edit.said:
        last = addressed[-1]
        if plan := concerned.get(last.id):
            edit.say("answer", summarise_plan(edit, plan))
        elif "?" in last.text or (record.tier == "local" and last.text.lstrip("@").lower().startswith("astra")):
            edit.say("answer", f"Sorry, I did not follow that. {summarise_chat(edit)}")

    record.said = [post.key for post in edit.said]
    edit.keep("turn", record)
    return record

"""Model-written chats, model-labelled with the facts that should and should not be filed."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from zoneinfo import ZoneInfo

from astra.errors import BadInputError
from astra.events import Message
from astra.transcripts import read_text
from astra.transcripts.typed import known_by_name

GROUP_CHATS = Path(str(files("astra.evals.reader") / "group-chats-dev.jsonl"))
LONG_CHATS = Path(str(files("astra.evals.reader") / "long-chats-dev.jsonl"))
TRAINED_ON = ("long-dev-01", "long-dev-03", "long-dev-05", "long-dev-07")
"""The long chats whose chatter the heads learn from."""


@dataclass(frozen=True)
class Label:
    person: str
    keyword: str
    why: str = ""

    def is_stated_by(self, message: Message) -> bool:
        return message.author.name == self.person and self.keyword.casefold() in message.text.casefold()


@dataclass(frozen=True)
class LabelledChat:
    id: str
    zone: ZoneInfo
    messages: list[Message]
    facts: list[Label]
    not_facts: list[Label]


def _chat(line: str) -> LabelledChat:
    raw = json.loads(line)
    zone = ZoneInfo(raw["tz"])
    messages = [
        Message(
            id=str(number),
            at=datetime.fromisoformat(said["at"]).replace(tzinfo=zone),
            author=known_by_name(said["from"]),
            text=said["text"],
        )
        for number, said in enumerate(raw["messages"], start=1)
    ]
    facts, not_facts = (
        [Label(label["person"], label["keyword"], label.get("why", "")) for label in raw.get(kind, ())]
        for kind in ("facts", "not_facts")
    )
    return LabelledChat(raw["id"], zone, messages, facts, not_facts)


def read_chats(path: Path) -> list[LabelledChat]:
    with suppress(ValueError, KeyError, TypeError):
        if chats := [_chat(line) for line in read_text(path).split("\n") if line.strip()]:
            return chats
    raise BadInputError(f"{path} does not hold labelled chats like those in {LONG_CHATS.name}.")


def read_talk(path: Path) -> list[str]:
    try:
        return [json.loads(line)["text"] for line in read_text(path).split("\n") if line.strip()]
    except (ValueError, KeyError, TypeError):
        raise BadInputError(f'{path} does not hold one {{"text": ...}} a line.') from None

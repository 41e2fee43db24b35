"""Every message of a chat: those that Astra heard, and those imported from an export."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from sys import intern

from astra.chats import serial_key
from astra.events import ALARM, ANONYMOUS, ASTRA, Message, Person
from astra.memory.shelf import Shelf

HEARD = "message"
IMPORTED = "imported"
IMPORTED_MARK = "i"
"""Starts the key of an imported message, so that a key alone names one message."""

PAUSE = timedelta(hours=1)
"""A longer silence ends a conversation."""


@dataclass(frozen=True, slots=True)
class Said:
    """A stored message, light enough to hold a hundred thousand."""

    key: str
    id: str
    at: datetime
    author: str
    name: str
    text: str
    forwarded: bool = False
    to_astra: bool = False
    reply_to: str | None = None
    edited: bool = False

    @classmethod
    def of(cls, key: str, message: Message) -> "Said":
        author, name = intern(message.author.id), intern(message.author.name)
        marks = message.forwarded, message.to_astra, message.reply_to, message.edited
        return cls(key, message.id, message.at, author, name, message.text, *marks)

    @property
    def person(self) -> Person:
        return Person(id=self.author, name=self.name)

    @property
    def own_words(self) -> bool:
        """Whether a member wrote it. Nothing else is evidence of a fact."""
        return self.author not in (ASTRA, ALARM, ANONYMOUS) and not self.forwarded


def imported_key(number: int) -> str:
    return IMPORTED_MARK + serial_key(number)


def exported_id(message_id: str) -> str:
    """The id that an export gives a heard message. Only a supergroup numbers its messages alike for every account."""
    address, _, number = message_id.partition(":")
    return number if number and address.startswith("-100") else message_id


def kind_of(key: str) -> str:
    return IMPORTED if key.startswith(IMPORTED_MARK) else HEARD


async def read_log(shelf: Shelf, kind: str, *, after: str | None = None, limit: int | None = None) -> list[Said]:
    return [Said.of(key, message) async for key, message in shelf.scan(kind, Message, after=after, limit=limit)]


async def read_back(shelf: Shelf, kind: str, *, before: str | None = None, limit: int) -> list[Said]:
    """The last messages before that key, oldest first."""
    records = await shelf.store.range(shelf.chat, kind, after=before, limit=limit, reverse=True)
    return [Said.of(record.key, Message.model_validate_json(record.body)) for record in reversed(records)]


async def whole_log(shelf: Shelf) -> list[Said]:
    return await read_log(shelf, IMPORTED) + await read_log(shelf, HEARD)


async def look_up(shelf: Shelf, keys: Iterable[str]) -> dict[str, Said]:
    found = {key: await shelf.get(kind_of(key), key, Message) for key in dict.fromkeys(keys)}
    return {key: Said.of(key, message) for key, message in found.items() if message}


def as_last_edited(messages: Sequence[Said]) -> list[Said]:
    """An edited message is stored again under its id, and only its last wording counts."""
    last = {said.id: said for said in messages if kind_of(said.key) == HEARD}
    return [said for said in messages if kind_of(said.key) == IMPORTED or last[said.id] is said]


def conversations(messages: Sequence[Said]) -> Iterator[Sequence[Said]]:
    start = 0
    for index in range(1, len(messages) + 1):
        if index == len(messages) or abs(messages[index].at - messages[index - 1].at) > PAUSE:
            yield messages[start:index]
            start = index

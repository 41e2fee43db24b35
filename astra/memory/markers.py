"""What an erasure leaves behind, so that a later import does not bring the text back. A marker holds no text."""

import hashlib
import zlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel

from astra.events import BY_NAME, Message, Person
from astra.memory.log import Said, exported_id
from astra.memory.shelf import Change, Shelf
from astra.memory.words import words_of

MARKER = "marker"
WIDEST_ZONE_GAP = timedelta(hours=26)


class Marker(BaseModel):
    """Its key is a hash of whom or which message it stands for."""

    at: datetime
    """For a person, what they wrote until then is erased."""


def _hashed(shelf: Shelf, *parts: object) -> str:
    return hashlib.sha256(repr((shelf.chat, *parts)).encode()).hexdigest()[:32]


def _guises(person: Person, *, marking: bool) -> Iterator[str]:
    """The ways of knowing someone. Two accounts that share a name are two people; a name alone matches both."""
    name = person.name.casefold()
    yield person.id
    yield f"name-only:{name}" if person.id.startswith(BY_NAME) == marking else f"named:{name}"


def _keys(shelf: Shelf, person: Person, *places: object, marking: bool = False) -> list[str]:
    return [_hashed(shelf, guise, place) for guise in _guises(person, marking=marking) for place in places]


def _minute(at: datetime) -> int:
    """Every export keeps it."""
    return int(at.timestamp() // 60)


def _number(message_id: str, text: str) -> tuple[str, int]:
    """For a file with no times, or in another zone.

    An export that starts elsewhere gives the number to another message. One byte of a checksum tells the two apart,
    and is too little to guess words from.
    """
    return exported_id(message_id), zlib.crc32(" ".join(words_of(text)).encode()) % 256


def mark(change: Change, shelf: Shelf, erased: Sequence[Said], person: Person | None, now: datetime) -> None:
    until, keys = max([now, *(said.at for said in erased)]), []
    for guise in {person, *(said.person for said in erased)} if person else ():
        keys += _keys(shelf, guise, None, marking=True)
    for said in erased:
        if not person:
            keys += _keys(shelf, said.person, _minute(said.at), marking=True)
        if not person or until - said.at <= WIDEST_ZONE_GAP:  # read in another zone, it may seem written afterwards
            keys += _keys(shelf, said.person, _number(said.id, said.text), marking=True)
    for key in dict.fromkeys(keys):
        change.set(MARKER, key, Marker(at=until))


def was_erased(shelf: Shelf, markers: Mapping[str, Marker], message: Message, *, undated: bool) -> bool:
    """An `undated` file cannot show that someone wrote a message after they were forgotten."""
    forgotten = (markers[key] for key in _keys(shelf, message.author, None) if key in markers)
    if any(undated or message.at <= marker.at for marker in forgotten):
        return True
    places = [_number(message.id, message.text), *([] if undated else [_minute(message.at)])]
    return any(key in markers for key in _keys(shelf, message.author, *places))

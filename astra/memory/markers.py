"""What an erasure leaves behind, so that a later import does not bring the text back. A marker holds no text."""

import hashlib
from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from astra.events import BY_NAME, Person
from astra.memory.shelf import Shelf

MARKER = "marker"


class Marker(BaseModel):
    """Its key is a hash of whom or which message it stands for."""

    at: datetime


def _hashed(shelf: Shelf, *parts: object) -> str:
    return hashlib.sha256(repr((shelf.chat, *parts)).encode()).hexdigest()[:32]


def _guises(person: Person, *, marking: bool) -> Iterator[str]:
    """The ways of knowing someone. Two accounts that share a name are two people; a name alone matches both."""
    name = person.name.casefold()
    yield person.id
    yield f"name-only:{name}" if person.id.startswith(BY_NAME) == marking else f"named:{name}"


def person_keys(shelf: Shelf, person: Person, *, marking: bool = False) -> list[str]:
    return [_hashed(shelf, guise) for guise in _guises(person, marking=marking)]


def message_keys(shelf: Shelf, person: Person, message_id: str, at: datetime, *, marking: bool = False) -> list[str]:
    """By its minute, which every export keeps, and by its id, for a file with no times or in another zone."""
    places = (int(at.timestamp() // 60), message_id)
    return [_hashed(shelf, guise, place) for guise in _guises(person, marking=marking) for place in places]

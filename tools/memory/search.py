"""Long-term search over every message and summary of one chat."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple
from zoneinfo import ZoneInfo

from astra.memory.documents import VERSION, Documents, Version
from astra.memory.log import HEARD, IMPORTED, Said, read_log
from astra.memory.shelf import Shelf
from astra.memory.summaries import SUMMARY, Summary, digests_of
from astra.memory.vectors import VECTORS, Block
from astra.tools.memory.embedding import block_of
from astra.tools.memory.index import Index
from astra.tools.memory.ranking import rank

CHATS_HELD = 16
FOLLOWED_UP = 2
"""How many of the best hits bring along what superseded them."""
EMBEDDED_ON_THE_SPOT = 32
"""How many of the newest messages a search embeds itself, if upkeep has not come to them."""


class Hit(NamedTuple):
    said: Said
    superseded: bool
    """A fact was filed from it, and later talk has replaced that fact."""


@dataclass
class _Derived:
    """An index, and how far it has followed the store."""

    basis: tuple[int, int, int] = (-1, 0, 0)
    index: Index = field(default_factory=Index)
    heard: str | None = None
    blocks: str | None = None
    versions: str | None = None
    superseded: dict[str, str | None] = field(default_factory=dict)
    """For each message whose fact was retired, the message that gave its successor."""
    revision: int = -1


async def _follow(shelf: Shelf, derived: _Derived) -> _Derived:
    revision = await shelf.store.revision(shelf.chat)
    if revision == derived.revision:
        return derived
    progress = await shelf.progress()
    if (basis := (progress.erasures, progress.imported, progress.digests)) != derived.basis:
        derived = _Derived(basis)
        past = await read_log(shelf, IMPORTED) + digests_of(await shelf.all(SUMMARY, Summary))
        await asyncio.to_thread(derived.index.add, past)
    if heard := await read_log(shelf, HEARD, after=derived.heard):
        await asyncio.to_thread(derived.index.add, heard)
        derived.heard = heard[-1].key
    async for key, block in shelf.scan(VECTORS, Block, after=derived.blocks):
        derived.blocks = key
        derived.index.add_vectors(block)
    async for key, version in shelf.scan(VERSION, Version, after=derived.versions):
        derived.versions = key
        for difference in version.differences:
            if difference.before and difference.sources:
                successor = difference.sources[-1] if difference.after else None
                derived.superseded |= dict.fromkeys(difference.before.sources, successor)
    if derived.superseded:
        documents = (await Documents.load(shelf)).by_owner.values()
        for key in (key for document in documents for fact in document.facts for key in fact.sources):
            derived.superseded.pop(key, None)
    derived.revision = revision
    return derived


def _rank(index: Index, query: str, zone: ZoneInfo, most: int) -> list[Said]:
    newest = range(max(0, len(index.rows) - EMBEDDED_ON_THE_SPOT), len(index.rows))
    has_vector = index.has_vector
    if waiting := [index.rows[row] for row in newest if not has_vector[row]]:
        index.add_vectors(block_of(waiting))
    return [index.rows[row] for row in rank(index, query, zone, most)]


def _successor(derived: _Derived, said: Said) -> Said | None:
    """The message that now stands for the fact that this one gave."""
    key, passed = said.key, set()
    while key not in passed and (later := derived.superseded.get(key)):
        passed.add(key)
        key = later
    return None if key in derived.superseded else derived.index.message(key)


def _brought_up_to_date(derived: _Derived, found: list[Said], most: int) -> list[Hit]:
    """A new job is often told in words that no question about work holds, so it comes in with the old job's hit."""
    best = (_successor(derived, said) or said for said in found[:FOLLOWED_UP])
    chosen = list(dict.fromkeys([*best, *found]))[:most]
    return sorted((Hit(said, said.key in derived.superseded) for said in chosen), key=lambda hit: hit.superseded)


@dataclass
class Searcher:
    """Holds the indexes of the chats that were searched last, for one store."""

    _held: OrderedDict[str, _Derived] = field(default_factory=OrderedDict)
    _locks: dict[str, asyncio.Lock] = field(default_factory=dict)

    async def search(self, shelf: Shelf, query: str, zone: ZoneInfo, most: int = 10) -> list[Hit]:
        async with self._locks.setdefault(shelf.chat, asyncio.Lock()):
            # Taken out meanwhile, so that a cancelled search leaves no half-built index behind.
            derived = await _follow(shelf, self._held.pop(shelf.chat, _Derived()))
            found = await asyncio.to_thread(_rank, derived.index, query, zone, most)
            self._held[shelf.chat] = derived
            if len(self._held) > CHATS_HELD:
                self._held.popitem(last=False)
            return _brought_up_to_date(derived, found, most)

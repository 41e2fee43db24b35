"""The work behind `astra memory`. Only an import needs the agents, so only it waits for ADK to load."""

import sys
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from tqdm import tqdm

from astra.archive import Archive
from astra.clock import SystemClock
from astra.errors import BadInputError
from astra.memory.documents import Documents
from astra.memory.erasure import find_messages, find_person
from astra.memory.importing import by_members, store_messages
from astra.memory.log import as_last_edited, whole_log
from astra.memory.reading import chat_named, person_named
from astra.memory.shelf import Shelf
from astra.memory.traces import Erasure
from astra.runners.telegram.directory import Directory
from astra.settings import Settings
from astra.store import open_store
from astra.transcripts import read_transcript
from astra.transcripts.typed import BETWEEN_UNTIMED_LINES

SECONDS_BETWEEN_LOGGED_BARS = 10


@dataclass(frozen=True)
class OpenMemory:
    archive: Archive
    shelf: Shelf
    zone: ZoneInfo


async def _shelf_named(archive: Archive, name: str) -> Shelf:
    return Shelf(archive.store, await Directory(archive, []).chat_of(chat_named(name)))


@asynccontextmanager
async def open_memory(settings: Settings, name: str) -> AsyncIterator[OpenMemory]:
    async with open_store(settings.store_url) as store:
        archive = Archive(store, SystemClock(), settings.rules(keyless=settings.model_name is None))
        shelf = await _shelf_named(archive, name)
        if not await store.revision(shelf.chat):
            raise BadInputError(f"There is no chat called {name}: check --chat, or run `astra memory import`.")
        yield OpenMemory(archive, shelf, (await archive.draft(shelf.chat)).zone)


@contextmanager
def _progress_bar(title: str, total: int) -> Iterator[Callable[[int], object]]:
    pace = 0.1 if sys.stderr.isatty() else SECONDS_BETWEEN_LOGGED_BARS
    with tqdm(desc=title, total=total, unit=" messages", mininterval=pace, disable=not total) as bar:
        yield lambda count: bar.update(min(count, total - bar.n))


async def import_file(
    settings: Settings, name: str, path: Path, zone: ZoneInfo | None, date_order: str | None, *, whole: bool
) -> dict[str, int]:
    from astra.agents.memory_keeper.importing import MODEL_READS, VECTORS_AT_ONCE, learn_from_import
    from astra.agents.services import open_services
    from astra.tools.memory.embedding import imported_without_vectors
    from astra.tools.models import paid_by

    async with open_services(settings) as services:
        shelf, now = await _shelf_named(services.archive, name), datetime.now(UTC)
        zone = zone or (await services.archive.draft(shelf.chat)).zone
        messages = read_transcript(path, zone, now, date_order)
        if undated := messages[0].at == now:
            for message in messages:  # what is imported is past, and must not outrank what is said next
                message.at -= BETWEEN_UNTIMED_LINES * len(messages)
        token = settings.telegram_token
        messages = by_members(messages, token.get_secret_value().partition(":")[0] if token else None)
        with _progress_bar("Storing", len(messages)) as advance:
            tally = await store_messages(shelf, messages, undated=undated, advance=advance)
        del messages
        with paid_by(shelf.chat):
            await learn_from_import(
                services,
                shelf,
                zone,
                model_reads=sys.maxsize if whole else MODEL_READS,
                vectors=None if whole else VECTORS_AT_ONCE,
                stage=_progress_bar,
            )
        facts = sum(len(document.facts) for document in (await Documents.load(shelf)).by_owner.values())
        return asdict(tally) | {"facts": facts, "by_words_only": imported_without_vectors(await shelf.progress())}


async def choose_erasure(shelf: Shelf, person: str | None, ids: Sequence[str], facts: Sequence[int]) -> Erasure:
    if person:
        return await find_person(shelf, await person_named(shelf, person))
    log, keys = await whole_log(shelf), []
    for message_id in ids:
        found = [said for said in log if message_id in (said.id, said.key)]
        if not found:
            raise BadInputError(f"There is no message {message_id} in this chat: `astra memory search` shows ids.")
        if len(as_last_edited(found)) > 1:
            choices = ", ".join(f"{said.key} ({said.name}, {said.at:%Y-%m-%d})" for said in found)
            raise BadInputError(f"Several messages have the id {message_id}: give one of these keys: {choices}.")
        keys += [said.key for said in found]
    filed = {fact.id: fact for one in (await Documents.load(shelf)).by_owner.values() for fact in one.facts}
    for fact_id in facts:
        if fact_id not in filed:
            raise BadInputError(f"There is no fact {fact_id} in this chat: `astra memory show` lists them.")
        keys += filed[fact_id].sources
    return await find_messages(shelf, keys)

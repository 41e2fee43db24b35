"""Long-term search as an ADK memory service. ADK's `user_id` is the chat, so a search never leaves that chat."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from google.adk.events import Event
from google.adk.memory.base_memory_service import BaseMemoryService, SearchMemoryResponse
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import Session
from google.genai import types

from astra.events import ASTRA, Message, Person
from astra.memory.importing import store_messages
from astra.memory.shelf import Shelf
from astra.store import Store
from astra.tools.memory.embedding import embed_backlog
from astra.tools.memory.search import Hit, Searcher
from astra.transcripts.typed import known_by_name


def _message(event: Event) -> Message:
    parts = event.content.parts or [] if event.content else []
    return Message(
        id=event.id,
        at=datetime.fromtimestamp(event.timestamp, UTC),
        author=known_by_name("User") if event.author == "user" else Person(id=ASTRA, name="Astra"),
        text="".join(part.text or "" for part in parts if not part.thought).strip(),
    )


def _entry(hit: Hit) -> MemoryEntry:
    said = hit.said
    return MemoryEntry(
        id=said.id,
        author=said.name,
        timestamp=said.at.isoformat(),
        content=types.Content(role="user", parts=[types.Part(text=said.text)]),
        custom_metadata={"superseded": hit.superseded, "forwarded": said.forwarded},
    )


class ChatMemoryService(BaseMemoryService):
    def __init__(self, store: Store, zone: ZoneInfo, searcher: Searcher | None = None) -> None:
        self._store, self._zone, self._searcher = store, zone, searcher or Searcher()

    async def add_session_to_memory(self, session: Session) -> None:
        await self.add_events_to_memory(app_name=session.app_name, user_id=session.user_id, events=session.events)

    async def add_events_to_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        events: Sequence[Event],
        session_id: str | None = None,
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        shelf, messages = Shelf(self._store, user_id), [_message(event) for event in events if not event.partial]
        await store_messages(shelf, [message for message in messages if message.text])
        await embed_backlog(shelf, len(messages))

    async def search_memory(self, *, app_name: str, user_id: str, query: str) -> SearchMemoryResponse:
        hits = await self._searcher.search(Shelf(self._store, user_id), query, self._zone)
        return SearchMemoryResponse(memories=[_entry(hit) for hit in hits])

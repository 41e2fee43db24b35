"""Reads and writes chats in the store."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel

from astra.chats import Chat, Edit, Rules, serial_key
from astra.clock import Clock
from astra.events import Message
from astra.plans import Plan
from astra.posts import Outgoing
from astra.reconcile import next_wake, reconcile
from astra.store import ConflictError, Record, Store

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

STATE = ("chat", "state")


@dataclass(frozen=True)
class Archive:
    store: Store
    clock: Clock
    rules: Rules

    async def load(self, chat_id: str) -> Chat:
        record = await self.store.get(chat_id, *STATE)
        return Chat.model_validate_json(record.body) if record else Chat(id=chat_id)

    async def next_due(self, chat_id: str) -> datetime | None:
        """When the chat next needs a turn."""
        record = await self.store.get(chat_id, *STATE)
        return record.due if record else None

    async def draft(self, chat_id: str) -> Edit:
        """An edit to think with. It is never stored."""
        return Edit(await self.load(chat_id), self.clock.now(), self.rules)

    async def edit(self, chat_id: str, change: Callable[[Edit], T]) -> T:
        """Apply `change`, reconcile, and store it all or nothing.

        `change` runs again on the newer state whenever someone else commits first, so it must do no I/O.
        """
        while True:
            revision = await self.store.revision(chat_id)
            edit = await self.draft(chat_id)
            result = change(edit)
            reconcile(edit)
            state = Record(*STATE, edit.chat.model_dump_json(), due=next_wake(edit))
            try:
                await self.store.commit(chat_id, revision, [*edit.put, state], edit.delete)
            except ConflictError:
                continue
            return result

    async def read(
        self,
        chat_id: str,
        kind: str,
        model: type[Model],
        *,
        after: str | None = None,
        limit: int | None = None,
        reverse: bool = False,
    ) -> dict[str, Model]:
        records = await self.store.range(chat_id, kind, after=after, limit=limit, reverse=reverse)
        return {record.key: model.model_validate_json(record.body) for record in records}

    async def unread(self, chat: Chat, limit: int) -> dict[str, Message]:
        """The messages since the last turn by their keys, Astra's own among them."""
        if not chat.has_unread:
            return {}
        return await self.read(chat.id, "message", Message, after=serial_key(chat.read), limit=limit)

    async def history(self, chat: Chat, limit: int) -> list[Message]:
        """The last messages that a turn has read, oldest first."""
        after = serial_key(chat.read + 1)
        newest_first = await self.read(chat.id, "message", Message, after=after, limit=limit, reverse=True)
        return list(newest_first.values())[::-1]

    async def carded_plans(self, chat_id: str) -> list[Plan]:
        """Every plan that got a card, ended or not, oldest first."""
        ended = await self.read(chat_id, "plan", Plan)
        alive = [plan for plan in (await self.load(chat_id)).plans if plan.carded]
        return sorted([*ended.values(), *alive], key=lambda plan: plan.number)

    async def take_outbox(self, chat_id: str) -> list[Outgoing]:
        """Empty the outbox, for a channel whose delivery cannot fail."""
        entries = await self.read(chat_id, "outbox", Outgoing)
        if entries:
            await self.edit(chat_id, lambda edit: edit.delete.extend(("outbox", key) for key in entries))
        return list(entries.values())

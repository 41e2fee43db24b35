"""Which Telegram chats there are, and which of them are served. It is kept in the store, as a chat of its own."""

import re
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from astra.archive import Archive
from astra.memory.live import SET_ASIDE
from astra.store import Record

DIRECTORY = "telegram"
MOST_SET_ASIDE = 20


def chat_id(address: int) -> str:
    """Astra's id for a chat comes from the chat's first address, and outlives an upgrade to a supergroup."""
    return f"{DIRECTORY}:{address}"


def first_address(chat: str) -> int:
    return int(chat.removeprefix(f"{DIRECTORY}:"))


class Group(BaseModel):
    addresses: list[int]
    """Telegram's ids for it, the current one last."""
    added_by: int | None = None
    deaf: bool = False

    @property
    def chat(self) -> str:
        return chat_id(self.addresses[0])


class Owner(BaseModel):
    user: int


class Listening(BaseModel):
    until: datetime
    webhook: str | None = None
    """The webhook that this Astra has set, and so may remove."""


class PollRef(BaseModel):
    chat: str
    option: str
    """The data of one of its answers."""


class SetAside(BaseModel):
    at: datetime
    error: str
    update: object


@dataclass(frozen=True)
class Directory:
    archive: Archive
    listed: list[int]

    async def put(self, kind: str, key: object, value: BaseModel) -> None:
        await self.archive.write(DIRECTORY, [Record(kind, str(key), value.model_dump_json())])

    async def owner(self) -> int | None:
        owner = await self.archive.get(DIRECTORY, "owner", "", Owner)
        return owner.user if owner else None

    async def listening(self) -> Listening | None:
        return await self.archive.get(DIRECTORY, "listening", "", Listening)

    async def poll(self, poll_id: str) -> PollRef | None:
        return await self.archive.get(DIRECTORY, "poll", poll_id, PollRef)

    async def group(self, address: int) -> Group:
        return await self.archive.get(DIRECTORY, "group", str(address), Group) or Group(addresses=[address])

    async def chat_of(self, name: str) -> str:
        """Astra's id for a chat that may be named by a later address."""
        is_group = re.fullmatch(rf"{DIRECTORY}:-\d+", name)
        return (await self.group(first_address(name))).chat if is_group else name

    async def save(self, group: Group) -> None:
        await self.archive.write(
            DIRECTORY, [Record("group", str(at), group.model_dump_json()) for at in group.addresses]
        )

    async def serves(self, group: Group) -> bool:
        listed = any(address in self.listed for address in group.addresses)
        return listed or (group.added_by is not None and group.added_by == await self.owner())

    async def served_groups(self) -> list[Group]:
        known = (await self.archive.read(DIRECTORY, "group", Group)).values()
        groups = {group.chat: group for group in (*known, *[await self.group(at) for at in self.listed if at < 0])}
        return [group for group in groups.values() if await self.serves(group)]

    async def address_of(self, chat: str) -> int | None:
        """Where the chat is now. None if it is not served, or is no Telegram chat."""
        if not chat.startswith(f"{DIRECTORY}:"):
            return None
        if (address := first_address(chat)) > 0:
            return address
        group = await self.group(address)
        return group.addresses[-1] if await self.serves(group) else None

    async def move(self, old: int, new: int) -> Group | None:
        """Follow a group to its supergroup. None if that is known already."""
        group = await self.group(old)
        if new in group.addresses:
            return None
        group.addresses.append(new)
        await self.save(group)
        return group

    async def set_aside(self, update: object, error: Exception) -> None:
        now = self.archive.clock.now()
        kept = await self.archive.store.range(*SET_ASIDE, reverse=True)
        entry = SetAside(at=now, error=type(error).__name__, update=update)
        older = [(record.kind, record.key) for record in kept[MOST_SET_ASIDE - 1 :]]
        await self.archive.write(DIRECTORY, [Record(SET_ASIDE[1], now.isoformat(), entry.model_dump_json())], older)

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from astra.agents.feedback import take_feedback
from astra.agents.memory_keeper import Keeper
from astra.agents.memory_keeper.upkeep import Upkeep
from astra.agents.services import Services, open_services
from astra.clock import ManualClock
from astra.events import ASTRA, Message, Person
from astra.memory.documents import Documents
from astra.memory.live import forget
from astra.memory.log import HEARD, Said
from astra.memory.shelf import Shelf
from astra.settings import Settings

START = datetime(2027, 3, 1, 18, tzinfo=UTC)
ZONE = ZoneInfo("Europe/London")


def person(name):
    return Person(id=ASTRA if name == "Astra" else f"id-{name.lower()}", name=name)


def on_disk(folder, *strings):
    data = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()
    return [string for string in strings if string.lower().encode() in data]


@dataclass
class Talk:
    """One chat's stored messages, with memory's work run by hand."""

    services: Services
    shelf: Shelf

    def other(self, chat):
        return Talk(self.services, Shelf(self.services.store, chat))

    def wait(self, **time):
        self.services.clock.moment += timedelta(**time)

    async def says(self, name, text, **fields):
        self.wait(minutes=1)
        now = self.services.clock.now()
        message = Message(**{"id": f"m{now:%j%H%M}", "at": now, "author": person(name), "text": text} | fields)
        key = await self.services.archive.edit(self.shelf.chat, lambda edit: edit.keep(HEARD, message))
        return Said.of(key, message)

    @property
    def upkeep(self):
        return Upkeep(self.services, self.shelf, ZONE, self.services.model)

    async def file(self):
        keeper = Keeper(self.services, self.shelf, ZONE, self.services.model)
        await keeper.catch_up(HEARD)
        return keeper

    async def corrects(self, name, text):
        return await take_feedback(self.services, self.shelf, ZONE, await self.says(name, text, to_astra=True))

    async def mark_read(self):
        await self.services.archive.edit(self.shelf.chat, lambda edit: vars(edit.chat).update(read=edit.chat.serial))

    async def forget(self, erasure):
        return await forget(self.services.archive, self.shelf.chat, erasure)

    async def facts(self, name):
        return [fact.text for fact in (await Documents.load(self.shelf)).of(person(name)).facts]

    async def search(self, query, most=10):
        return [hit.said.text for hit in await self.services.searcher.search(self.shelf, query, ZONE, most)]


async def _talk():
    async with open_services(Settings(), clock=ManualClock(START)) as services:
        yield Talk(services, Shelf(services.store, "terminal:friends"))


talk = pytest.fixture(_talk, name="talk")


@pytest.fixture
async def modelled(gemini):
    """The same, with the loopback server as its model."""
    async for opened in _talk():
        yield opened

"""A chat whose turns run through the real agents."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import count

from astra import inbox
from astra.agents.secretary.secretary import take_turn
from astra.agents.services import open_services
from astra.clock import ManualClock
from astra.events import Message, Person
from astra.settings import Settings
from tests.gemini import call

LINK = "https://lotus.example/book"
PROPOSAL = f"dinner friday at 7? Lotus Garden {LINK}"
PROPOSE = call("propose_plan", message=1, activity="dinner", venue="Lotus Garden", link=LINK, when="friday 7pm")


class Talk:
    def __init__(self, services, chat="chat"):
        self.services, self.archive, self.chat, self.ids = services, services.archive, chat, count(1)

    async def hear(self, *lines, **extra):
        for line in lines:
            name, words = line.split(": ", 1)
            author = Person(id=name.lower(), name=name, admin=name == "Admin")
            message = Message(id=f"m{next(self.ids)}", at=self.services.clock.now(), author=author, text=words, **extra)
            await self.archive.edit(self.chat, lambda edit, message=message: inbox.hear(edit, message))

    async def turn(self, *lines, **extra):
        await self.hear(*lines, **extra)
        return await take_turn(self.chat, self.services)

    async def plans(self):
        return (await self.archive.load(self.chat)).plans

    async def said(self):
        return [entry.post.text for entry in await self.archive.take_outbox(self.chat) if not entry.edit]


@asynccontextmanager
async def open_talk(**settings):
    clock = ManualClock(datetime(2027, 3, 1, 18, 2, tzinfo=UTC))
    async with open_services(Settings(**settings), clock=clock, throwaway=True) as services:
        yield Talk(services)

"""A typed chat beside practice venues, with a throwaway store. In its lines, `{classic}` is that venue's link."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from astra.agents.services import open_services
from astra.agents.typed_chat import TypedChat, without_waiting
from astra.clock import ShiftedClock
from astra.errors import BadInputError
from astra.evals.venues import LAYOUTS, Venue, open_venue
from astra.settings import Settings
from astra.transcripts.typed import Line

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass
class Rehearsal(TypedChat):
    venues: dict[str, Venue] = field(default_factory=dict)
    stack: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def venue(self, layout: str) -> Venue:
        """The practice venue of that layout, started when it is first wanted."""
        if layout not in LAYOUTS:
            raise BadInputError(f"There is no practice venue {{{layout}}}: choose from {', '.join(LAYOUTS)}.")
        if layout not in self.venues:
            venue = await self.stack.enter_async_context(open_venue(layout, clock=self.services.clock))
            self.services.settings.allow_hosts.append(urlsplit(venue.url).netloc)
            self.venues[layout] = venue
        return self.venues[layout]

    def held(self) -> list[str]:
        """What the venues' own ledgers say."""
        booked = [(layout, one) for layout, venue in self.venues.items() for one in venue.ledger.live]
        return [f"{layout} {one.start:%Y-%m-%dT%H:%M} for {one.party}" for layout, one in booked]

    async def with_links(self, line: Line) -> Line:
        links = {layout: (await self.venue(layout)).url for layout in PLACEHOLDER.findall(line.text)}
        return replace(line, text=PLACEHOLDER.sub(lambda found: links[found[1]], line.text))

    async def type(self, line: Line) -> None:
        await super().type(await self.with_links(line))


@asynccontextmanager
async def rehearse(settings: Settings, show: Callable[[str], None]) -> AsyncIterator[Rehearsal]:
    made_up = {"contact_name": None, "contact_email": "friends@example.com", "contact_phone": "+44 20 7946 0123"}
    settings = settings.model_copy(update={**made_up, "allow_hosts": []})
    async with open_services(settings, clock=ShiftedClock(), throwaway=True) as services, AsyncExitStack() as stack:
        rehearsal = Rehearsal(without_waiting(services), "rehearsal", show, stack=stack)
        try:
            yield rehearsal
        finally:
            await rehearsal.close()

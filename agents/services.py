"""Everything that a turn or a leg works with, built in one place and passed down."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

from google.adk.events import Event
from google.adk.models import BaseLlm

from astra.archive import Archive
from astra.chats import Rules
from astra.clock import Clock, SystemClock
from astra.settings import Settings
from astra.store import Store, open_store
from astra.tools.models import connect_model


@dataclass
class Services:
    settings: Settings
    store: Store
    clock: Clock
    model: BaseLlm | None
    observe: Callable[[Event], None] = lambda event: None
    """Sees every event of every agent."""

    @property
    def archive(self) -> Archive:
        quiet = timedelta(seconds=self.settings.quiet_seconds)
        rules = Rules(self.settings.tz, quiet, keyless=self.model is None, contact=self.settings.contact)
        return Archive(self.store, self.clock, rules)


@asynccontextmanager
async def open_services(
    settings: Settings, *, clock: Clock | None = None, throwaway: bool = False
) -> AsyncIterator[Services]:
    """With `throwaway`, the store lives in memory and the data folder is left alone."""
    url = "sqlite://" if throwaway else settings.store or f"sqlite:///{settings.home / 'astra.db'}"
    async with open_store(url) as store:
        yield Services(settings, store, clock or SystemClock(), connect_model(settings))

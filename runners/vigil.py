"""Knows whether Astra has heard all there is to hear. After a start, an outage or a laptop's sleep, it has not."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from datetime import datetime, timedelta
from typing import Any, TypeVar

from astra.clock import Clock

T = TypeVar("T")

TICK_SECONDS = 1
JUMP = timedelta(seconds=15)


class Vigil:
    def __init__(self, clock: Clock, heard_until: datetime | None) -> None:
        self.clock = clock
        self.heard_until = heard_until or clock.now()
        self.lapses = 0
        self._last_look = clock.now()
        self._current = asyncio.Event()
        self._lapsed = asyncio.Event()

    def is_behind(self) -> bool:
        """Looks at the clock itself, since after a sleep anything may run before the next tick does."""
        before, self._last_look = self._last_look, self.clock.now()
        if abs(self._last_look - before) > JUMP:
            self.lapse()
        return not self._current.is_set()

    def lapse(self) -> None:
        self.lapses += 1
        self._current.clear()
        self._lapsed.set()

    async def tick(self) -> None:
        while True:
            self.is_behind()
            await asyncio.sleep(TICK_SECONDS)

    async def caught_up(self) -> None:
        while self.is_behind():
            await self._current.wait()

    async def heard_all(self, lapses: int, resume: Callable[[datetime], Awaitable[None]]) -> None:
        """The channel had nothing more when it was asked, at which time the count of lapses was `lapses`."""
        if self.is_behind() and lapses == self.lapses:
            await resume(self.heard_until)
        self.is_behind()
        if lapses == self.lapses:
            self.heard_until = self.clock.now()
            self._current.set()

    async def unless_lapsed(self, work: Coroutine[Any, Any, T]) -> T | None:
        """A connection that was open when the laptop slept may never answer, so a lapse ends the wait."""
        self._lapsed.clear()
        task, lapsed = asyncio.create_task(work), asyncio.create_task(self._lapsed.wait())
        try:
            await asyncio.wait([task, lapsed], return_when=asyncio.FIRST_COMPLETED)
            return task.result() if task.done() else None
        finally:
            task.cancel()
            lapsed.cancel()

"""What memory does between turns: filing, condensing, enshrining, rolling up and embedding."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfo

from google.adk.models import BaseLlm

from astra.agents.memory_keeper import Keeper
from astra.agents.memory_keeper.condenser import condense
from astra.agents.services import Services
from astra.chats import serial_key
from astra.memory.log import HEARD
from astra.memory.recent import CONDENSED_BUDGET, RECENT, Recent, load_recent, load_short_term
from astra.memory.shelf import Change, Progress, Shelf, StaleError
from astra.memory.summaries import (
    BUDGETS,
    SUMMARY,
    Level,
    Line,
    Summary,
    drop_summary,
    due_to_roll_up,
    heaviest,
    keep_summary,
    size_of,
)
from astra.tools.memory.embedding import embed_backlog

EMBEDDED_AT_A_SLEEP = 1000


@dataclass
class Upkeep:
    """Each step is one commit, made only if nothing was erased or moved meanwhile. A lost step is done later."""

    services: Services
    shelf: Shelf
    zone: ZoneInfo
    model: BaseLlm | None

    async def _condensed(self, lines: Sequence[Line], budget: int) -> list[Line]:
        return await condense(lines, budget, self.services, self.model, self.zone)

    async def _recent_as_read(self, change: Change, read: Progress, recent: Recent) -> Recent:
        change.require_no_erasure_since(read)
        current = await load_recent(self.shelf)
        if (current.until, current.condensed) != (recent.until, recent.condensed):
            raise StaleError
        return current

    async def _condense_older_half(self) -> bool:
        read, short_term = await self.shelf.progress(), await load_short_term(self.shelf)
        if not short_term.over_budget:
            return False
        half = short_term.older_half()
        fresh = await self._condensed([line for lines in half.values() for line in lines], CONDENSED_BUDGET // 2)

        async def work(change: Change) -> None:
            recent = await self._recent_as_read(change, read, short_term.recent)
            # What was condensed before is never rewritten. What no longer fits moves on to long-term memory.
            lines = [*recent.condensed, *fresh]
            recent.until, recent.condensed = max(half), heaviest(lines, CONDENSED_BUDGET)
            if spilt := [line for line in lines if line not in recent.condensed]:
                keep_summary(change, "conversation", spilt, min(line.at for line in lines), lines[-1].at)
            change.set(*RECENT, recent)

        await self.shelf.change(work)
        return True

    async def keep_within_budget(self) -> None:
        with suppress(StaleError):
            while await self._condense_older_half():
                pass

    async def enshrine(self) -> None:
        read, short_term = await self.shelf.progress(), await load_short_term(self.shelf)
        if not short_term.events and not short_term.recent.condensed:
            return
        lines = [*short_term.recent.condensed, *await self._condensed(short_term.verbatim, BUDGETS["conversation"])]
        times = [line.at for line in [*lines, *short_term.verbatim]]

        async def work(change: Change) -> None:
            recent = await self._recent_as_read(change, read, short_term.recent)
            if lines:
                keep_summary(change, "conversation", lines, min(times), max(times))
            change.set(*RECENT, Recent(until=max(short_term.events, default=recent.until)))

        with suppress(StaleError):
            await self.shelf.change(work)

    async def _replace(
        self, change: Change, read: Progress, level: Level, group: list[Summary], lines: list[Line]
    ) -> None:
        change.require_no_erasure_since(read)
        if not await self.shelf.get(SUMMARY, serial_key(group[0].number), Summary):
            raise StaleError
        for summary in group:
            drop_summary(change, summary)
        keep_summary(change, level, lines, group[0].since, max(summary.until for summary in group))

    async def roll_up(self) -> None:
        with suppress(StaleError):
            while True:
                read, summaries = await self.shelf.progress(), await self.shelf.all(SUMMARY, Summary)
                if not (due := due_to_roll_up(summaries, self.services.clock.now(), self.zone)):
                    return
                for level, group in due:
                    lines = [line for summary in group for line in summary.lines]
                    if size_of(lines) > BUDGETS[level]:
                        lines = await self._condensed(lines, BUDGETS[level])
                    await self.shelf.change(partial(self._replace, read=read, level=level, group=group, lines=lines))

    async def fall_asleep(self) -> None:
        await Keeper(self.services, self.shelf, self.zone, self.model).catch_up(HEARD, patient=True)
        await self.keep_within_budget()
        await self.enshrine()
        await self.roll_up()
        await embed_backlog(self.shelf, EMBEDDED_AT_A_SLEEP)

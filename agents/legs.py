"""Runs one leg of an errand for a chat, beside the chat's turns."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from astra import legs
from astra.agents.booker import carry_out
from astra.agents.services import Services
from astra.archive import Archive
from astra.bookings import Outcome
from astra.errands import Errand, ErrandRef, HaltedError, Job, Question
from astra.errors import AstraError

log = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 0.2


@dataclass
class ChatSupervisor:
    archive: Archive
    chat: str
    leg: legs.Leg

    async def errand(self) -> Errand:
        return self.leg.find(await self.archive.load(self.chat))[1]

    async def before_step(self, step: str) -> None:
        await self.errand()
        log.debug("Errand %s: %s", self.leg.errand, step)

    async def before_commit(self) -> None:
        while not await self.archive.edit(self.chat, lambda edit: legs.commit(edit, self.leg)):
            while not (await self.archive.draft(self.chat)).has_heard_all:
                await asyncio.sleep(LOOK_EVERY_SECONDS)

    async def ask(self, question: Question) -> str | None:
        if (await self.errand()).unwanted:
            return None
        await self.archive.edit(self.chat, lambda edit: legs.ask(edit, self.leg, question))
        with suppress(TimeoutError):
            async with asyncio.timeout(legs.ANSWER_WITHIN.total_seconds()):
                while (errand := await self.errand()).question and not errand.unwanted:
                    await asyncio.sleep(LOOK_EVERY_SECONDS)
        return await self.archive.edit(self.chat, lambda edit: legs.take_answer(edit, self.leg))


async def _carry_out_while_wanted(job: Job, supervisor: ChatSupervisor, services: Services) -> Outcome:
    """A dropped errand ends at once, not after a slow page or model call."""
    work = asyncio.create_task(carry_out(job, supervisor, services))
    try:
        while not (await asyncio.wait([work], timeout=LOOK_EVERY_SECONDS))[0]:
            await supervisor.errand()
        return work.result()
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)


async def run_leg(errand: ErrandRef, services: Services) -> None:
    """Carry the errand out and record how it ended. Run again after a crash, it never asks the venue twice."""
    archive = services.archive
    begun = await archive.edit(errand.chat, lambda edit: legs.begin(edit, errand.id))
    if begun is None:
        return
    leg, job = begun
    with suppress(HaltedError):
        try:
            outcome = await _carry_out_while_wanted(job, ChatSupervisor(archive, errand.chat, leg), services)
        except AstraError as error:
            log.error("%s", error)
            outcome = Outcome(status="failed", reason=str(error))
        await archive.edit(errand.chat, lambda edit: legs.end(edit, leg, outcome))

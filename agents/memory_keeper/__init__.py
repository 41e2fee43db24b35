"""Keeps a chat's documents in step with its talk, a batch of conversations at a time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from google.adk.agents import BaseAgent, SequentialAgent
from google.adk.models import BaseLlm

from astra.agents.memory_keeper.batch import BATCH, Batch
from astra.agents.memory_keeper.memory_diff import build_memory_diff
from astra.agents.memory_keeper.memory_writer import build_memory_writer
from astra.agents.memory_keeper.questioner import build_questioner
from astra.agents.running import bound, run_agent
from astra.agents.services import Services
from astra.memory.documents import Difference, Documents, Version
from astra.memory.examples import EXAMPLE, Example
from astra.memory.log import Said, as_last_edited, conversations, kind_of, look_up, read_back, read_log
from astra.memory.shelf import Change, Shelf, StaleError
from astra.tools.memory.filer import nearest_examples
from astra.tools.memory.statements import A_HINT, Statement, statements_in

log = logging.getLogger(__name__)

MOST_FOR_A_MODEL = 120
MOST_LOCALLY = 1000
EARLIER_MESSAGES = 6
MOST_EXAMPLES = 8
MAY_HOLD_A_FACT = 0.15
WORTH_A_CALL_ANYWAY = 40
"""With a model, talk that seems to hold no fact waits until there are so many messages."""

RunAgent = Callable[[BaseAgent], Awaitable[object]]


def build_memory_keeper(model: BaseLlm | None) -> BaseAgent:
    return SequentialAgent(
        name="memory_keeper",
        description="Updates the documents from one batch of messages.",
        sub_agents=[build_questioner(model), build_memory_writer(model), build_memory_diff(model)],
    )


def _whole_conversations(messages: list[Said], most: int) -> list[Said]:
    if len(messages) <= most:
        return messages
    *ended, _ = conversations(messages)
    whole = [said for conversation in ended for said in conversation]
    return whole if len(whole) >= most // 2 else messages[:most]


def _statements(messages: Sequence[Said]) -> list[tuple[Said, list[Statement]]]:
    return [(said, statements_in(said.text, A_HINT)) for said in messages if said.own_words]


async def _retire_earlier_wording(shelf: Shelf, documents: Documents, edited: Said) -> None:
    for fact in documents.of(edited.person).facts:
        if any(said.id == edited.id for said in (await look_up(shelf, fact.sources)).values()):
            documents.record(
                edited.person, Difference(before=fact, why="Its message was edited.", sources=(edited.key,))
            )


@dataclass
class Keeper:
    services: Services
    shelf: Shelf
    zone: ZoneInfo
    model: BaseLlm | None
    run: RunAgent | None = None
    """For a caller that is itself an agent, and wants the keeper's steps in its own session."""
    versions: list[Version] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    async def catch_up(self, kind: str, *, patient: bool = False, before: str | None = None) -> None:
        while await self.read_batch(kind, patient=patient, before=before):
            pass

    async def read_batch(
        self, kind: str, *, patient: bool = False, before: str | None = None, most: int | None = None
    ) -> int:
        """File the next batch of that kind of message, up to the key `before`. Returns how many it held."""
        most = most or (MOST_FOR_A_MODEL if self.model else MOST_LOCALLY)
        while True:
            documents = await Documents.load(self.shelf)
            after = documents.basis.filed.get(kind)
            waiting = await read_log(self.shelf, kind, after=after, limit=most + 1)
            messages = _whole_conversations([said for said in waiting if not before or said.key < before], most)
            if not messages:
                return 0
            batch = await self._batch(messages, documents)
            chances = [one.chance for _, found in batch.statements for one in found]
            idle = len(messages) < WORTH_A_CALL_ANYWAY and max(chances, default=0) < MAY_HOLD_A_FACT
            if patient and self.model and idle and not documents.pending:
                return 0
            if batch.statements:
                with bound(BATCH, batch):
                    agent = build_memory_keeper(self.model)
                    await (self.run(agent) if self.run else run_agent(agent, self.services, "Read the batch."))
            try:
                await self._save(batch, after, messages[-1].key)
            except StaleError:
                continue
            return len(messages)

    async def _batch(self, messages: list[Said], documents: Documents) -> Batch:
        shelf, first = self.shelf, messages[0].key
        examples = await shelf.all(EXAMPLE, Example)
        dealt_with = {example.sources[0] for example in examples}
        new = [said for said in as_last_edited(messages) if said.key not in dealt_with]
        earlier = await read_back(shelf, kind_of(first), before=first, limit=EARLIER_MESSAGES)
        for said in (said for said in new if said.edited):
            await _retire_earlier_wording(shelf, documents, said)
        statements = await asyncio.to_thread(_statements, new)
        if self.model and new:
            examples = await asyncio.to_thread(nearest_examples, examples, [one.text for one in new], MOST_EXAMPLES)
        return Batch(shelf, self.services.searcher, self.zone, new, earlier, statements, documents, examples)

    async def _save(self, batch: Batch, after: str | None, last: str) -> None:
        async def work(change: Change) -> list[Version]:
            if change.progress.filed.get(kind_of(last)) != after:
                raise StaleError
            change.progress.filed[kind_of(last)] = last
            return batch.documents.save(
                change, "local" if batch.written_locally else "model", self.services.clock.now()
            )

        self.versions += await self.shelf.change(work)
        self.refused += batch.refused
        for refusal in batch.refused:
            log.debug("%s", refusal)

"""Learns from an exported chat. Each stage keeps its place in the store, so any of them can be cut short."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from zoneinfo import ZoneInfo

from astra.agents.memory_keeper import Keeper
from astra.agents.memory_keeper.upkeep import Upkeep
from astra.agents.services import Services
from astra.memory.documents import Documents
from astra.memory.live import publish
from astra.memory.log import IMPORTED, IMPORTED_MARK, Said, conversations, imported_key, read_log
from astra.memory.shelf import PAGE, Change, Progress, Shelf, StaleError
from astra.memory.summaries import BUDGETS, extract, keep_summary, line_of
from astra.tools.memory.embedding import embed_backlog, imported_without_vectors

MODEL_READS = 2000
VECTORS_AT_ONCE = 10_000

Stage = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]
"""Given a title and a total, it gives the function that counts work done."""


def unseen_stage(title: str, total: int) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(int)


async def _keep_summaries(change: Change, read: Progress, page: list[Said], cited: set[str]) -> None:
    change.require_no_erasure_since(read)
    if change.progress.summarised_import != read.summarised_import:
        raise StaleError
    for talk in conversations(page):
        lines = extract([line_of(said, mattered=said.key in cited) for said in talk], BUDGETS["conversation"])
        keep_summary(change, "conversation", lines, min(said.at for said in talk), max(said.at for said in talk))
    change.progress.summarised_import = page[-1].key


async def _summarise(shelf: Shelf) -> None:
    documents = (await Documents.load(shelf)).by_owner.values()
    cited = {key for document in documents for fact in document.facts for key in fact.sources}
    while True:
        read = await shelf.progress()
        if not (page := await read_log(shelf, IMPORTED, after=read.summarised_import, limit=PAGE)):
            return
        with suppress(StaleError):
            await shelf.change(partial(_keep_summaries, read=read, page=page, cited=cited))


async def learn_from_import(
    services: Services,
    shelf: Shelf,
    zone: ZoneInfo,
    *,
    model_reads: int = MODEL_READS,
    vectors: int | None = VECTORS_AT_ONCE,
    stage: Stage = unseen_stage,
) -> None:
    """The model reads only the newest messages, and summaries are extracts, so that an import's cost is bounded."""
    progress = await shelf.progress()
    waiting = imported_without_vectors(progress)
    with stage("Indexing by meaning", waiting if vectors is None else min(waiting, vectors)) as advance:
        await embed_backlog(shelf, vectors, advance)  # first, since the questioner searches
    filed = int(progress.filed.get(IMPORTED, "0").removeprefix(IMPORTED_MARK))
    newest = imported_key(max(progress.imported - model_reads, 0) + 1)
    with stage("Filing facts", progress.imported - filed) as advance:
        for model, before in [(None, newest if services.model else None), (services.model, None)]:
            while count := await Keeper(services, shelf, zone, model).read_batch(IMPORTED, before=before):
                advance(count)
    await publish(services.archive, shelf.chat)
    await _summarise(shelf)
    await Upkeep(services, shelf, zone, None).roll_up()

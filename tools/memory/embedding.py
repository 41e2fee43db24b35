"""Gives messages their vectors, some time after they are stored. Until then they are found by their words."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from astra.chats import serial_key
from astra.memory.log import HEARD, IMPORTED, Said, imported_key, read_log
from astra.memory.shelf import Change, Embedded, Progress, Shelf, StaleError
from astra.memory.summaries import SUMMARY, Summary, digests_of
from astra.memory.vectors import BLOCK, VECTORS, Block
from astra.tools.local.encoder import embed


def block_of(rows: Sequence[Said]) -> Block:
    """Each vector is scaled to fill a byte, since only its direction matters."""
    vectors = embed([said.text for said in rows])
    codes = np.rint(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    return Block.of([said.key for said in rows], codes.tobytes())


def imported_without_vectors(progress: Progress) -> int:
    return progress.imported - (progress.embedded.up_to - progress.embedded.above)


async def _imported_between(shelf: Shelf, above: int, up_to: int) -> list[Said]:
    rows = await read_log(shelf, IMPORTED, after=imported_key(above), limit=up_to - above)
    return [said for said in rows if said.key <= imported_key(up_to)]


async def _next_rows(shelf: Shelf, progress: Progress) -> tuple[list[Said], Embedded]:
    done = progress.embedded.model_copy()
    if heard := await read_log(shelf, HEARD, after=done.heard, limit=BLOCK):
        done.heard = heard[-1].key
        return heard, done
    if done.above == done.up_to:
        done.above = done.up_to = progress.imported
    if done.up_to < progress.imported:
        start, done.up_to = done.up_to, min(done.up_to + BLOCK, progress.imported)
        return await _imported_between(shelf, start, done.up_to), done
    if done.above:
        end, done.above = done.above, max(done.above - BLOCK, 0)
        return await _imported_between(shelf, done.above, end), done
    return [], done


async def _next_digests(shelf: Shelf, progress: Progress) -> tuple[list[Said], Embedded]:
    done, rows = progress.embedded.model_copy(), []
    async for key, summary in shelf.scan(SUMMARY, Summary, after=done.summary):
        done.summary = key
        rows += digests_of([summary])
        if len(rows) >= BLOCK:
            break
    return rows, done


async def _keep(change: Change, shelf: Shelf, block: Block | None, read: Progress, done: Embedded) -> None:
    change.require_no_erasure_since(read)
    if change.progress.embedded != read.embedded:
        raise StaleError
    change.progress.embedded = done
    if block is None:
        return
    # A short last block is taken in under a new key, which an index that follows the keys will see.
    for record in await shelf.store.range(shelf.chat, VECTORS, reverse=True, limit=1):
        last = Block.model_validate_json(record.body)
        if len(last.keys) + len(block.keys) <= BLOCK:
            change.remove(VECTORS, record.key)
            block = Block.of(last.keys + block.keys, last.data + block.data)
    change.set(VECTORS, serial_key(change.next_number()), block)


async def embed_backlog(shelf: Shelf, most: int | None, advance: Callable[[int], object] = int) -> None:
    """Store vectors for about `most` rows that lack them, or for all."""
    count = 0
    for next_rows in (_next_digests, _next_rows):
        while most is None or count < most:
            read = await shelf.progress()
            rows, done = await next_rows(shelf, read)
            if done == read.embedded:
                break
            block = await asyncio.to_thread(block_of, rows) if rows else None
            try:
                await shelf.change(partial(_keep, shelf=shelf, block=block, read=read, done=done))
            except StaleError:
                continue
            count += len(rows)
            advance(len(rows))

"""The time of a search, and the time and memory of an import, in a long chat of generated messages."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from astra.errors import AstraError
from astra.evals.memory.templates import Writer, templates
from astra.memory.log import IMPORTED, read_log
from astra.memory.reading import chat_named
from astra.memory.shelf import Change, Shelf
from astra.memory.vectors import VECTORS, Block
from astra.store import open_store
from astra.tools.memory.search import Searcher

NAMES = ("Mia", "Tom", "Priya", "Femi", "Wren", "Kumar", "Tess", "Omar")
QUERIES = 60
SHARE_OF_FACTS = 0.02


def _entries(count: int) -> Iterator[dict[str, object]]:
    """In the full shape of Telegram Desktop's export. The texts are filled templates, so nearly all differ."""
    writer, at = Writer(seed=7), datetime(2021, 1, 1, tzinfo=UTC)
    facts, chance = [line for _, line in templates("facts.txt") if "[" not in line], writer.random
    for number in range(1, count + 1):
        at += timedelta(minutes=chance.choice([1] * 19 + [400]))
        text = ". ".join(writer.chatter() for _ in range(chance.choice([1, 1, 2, 3])))
        text = writer.fill(chance.choice(facts)) if chance.random() < SHARE_OF_FACTS else text
        name = chance.choice(NAMES)
        yield {
            "id": number,
            "type": "message",
            "date": f"{at:%Y-%m-%dT%H:%M:%S}",
            "date_unixtime": str(int(at.timestamp())),
            "from": name,
            "from_id": f"user{NAMES.index(name) + 1}",
            "text": text,
            "text_entities": [{"type": "plain", "text": text}],
        }


def _import(folder: Path, count: int) -> dict[str, object]:
    """The real command, in a process of its own."""
    with (folder / "result.json").open("w", encoding="utf-8") as file:
        file.write('{"name": "Friends", "type": "private_group", "id": 1, "messages": [\n')
        for entry in _entries(count):
            file.write(json.dumps(entry, indent=1, ensure_ascii=False) + (",\n" if entry["id"] != count else "\n]}"))
    command = [sys.executable, "-c", "from astra.runners.cli import main; main()", "memory", "import", "result.json"]
    settings = {"ASTRA_STORE": f"sqlite:///{folder / 'astra.db'}", "ASTRA_MODEL": "local"}
    with subprocess.Popen(
        [*command, "--chat", "long"], cwd=folder, env=os.environ | settings, stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise AstraError("The import failed: see its message above.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"import_cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1), "import_peak_mb": round(peak / 1e6)}


async def _lend_vectors(shelf: Shelf) -> int:
    """Messages that the import left without a vector get copies of the others', which cost a search just as much."""
    blocks = await shelf.all(VECTORS, Block)
    embedded = {key for block in blocks for key in block.keys}
    lender = max(blocks, key=lambda block: len(block.keys))
    waiting = [said.key for said in await read_log(shelf, IMPORTED) if said.key not in embedded]

    async def lend(change: Change) -> None:
        for start in range(0, len(waiting), len(lender.keys)):
            keys = waiting[start : start + len(lender.keys)]
            change.set(VECTORS, change.next_number(), Block.of(keys, lender.without(lender.keys[len(keys) :]).data))

    await shelf.change(lend)
    return len(waiting)


async def _search(folder: Path) -> dict[str, object]:
    writer, zone = Writer(seed=8), ZoneInfo("UTC")
    asked = [line for labels, line in templates("requests.txt") if labels == ["recall"]]
    queries = [f"{NAMES[n % len(NAMES)]}: {writer.fill(asked[n % len(asked)])}" for n in range(QUERIES + 1)]
    async with open_store(f"sqlite:///{folder / 'astra.db'}") as store:
        shelf, searcher, times = Shelf(store, chat_named("long")), Searcher(), []
        lent = await _lend_vectors(shelf)
        for query in queries:
            start = time.process_time()
            await searcher.search(shelf, query, zone)
            times.append((time.process_time() - start) * 1000)
    return {
        "copied_vectors": lent,
        "first_search_cpu_ms": round(times[0]),
        "search_median_cpu_ms": round(median(times[1:]), 1),
        "search_p95_cpu_ms": round(quantiles(times[1:], n=20)[-1], 1),
    }


async def measure_scale(count: int) -> dict[str, object]:
    with TemporaryDirectory() as name:
        return {"messages": count} | _import(Path(name), count) | await _search(Path(name))

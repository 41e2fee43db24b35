"""`astra eval memory`."""

import asyncio
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from astra.errors import BadInputError
from astra.evals.memory.chats import LONG_CHATS, TRAINED_ON, LabelledChat, read_chats
from astra.evals.memory.filing import measure_filing, measure_junk, run_with_model
from astra.evals.memory.locomo import measure_recall
from astra.evals.memory.scale import measure_scale
from astra.evals.tiers import answered_by
from astra.settings import Settings, load_settings

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SIZES = (3000, 25_000, 100_000)

LEAST_RECALL = 0.8
LEAST_FACTS, MOST_NOT_FACTS = 0.7, 0.15
MOST_MEGABYTES = 600

Figures = dict[str, Any]


def _filed_well(figures: Figures) -> bool:
    enough: bool = figures["facts_filed"] >= LEAST_FACTS * figures["facts"]
    return enough and figures["not_facts_filed"] <= MOST_NOT_FACTS * figures["not_facts"]


def _scales_well(figures: Figures) -> bool:
    quick: bool = figures["search_p95_cpu_ms"] < (50 if figures["messages"] <= SIZES[0] else 250)
    return quick and figures["import_peak_mb"] < MOST_MEGABYTES


def _filing(chats: Sequence[LabelledChat], talk: Sequence[Path], settings: Settings) -> Iterator[Figures]:
    for split, trained in (("trained on", True), ("not trained on", False)):
        if some := [chat for chat in chats if (chat.id in TRAINED_ON) == trained]:
            figures = asyncio.run(measure_filing(some, settings))
            yield {"measure": "filing", "split": split, **figures, "met": _filed_well(figures)}
    for path in talk:
        yield {"measure": "filing", "split": path.name, **measure_junk(path)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(("recall", "filing", "scale", "model")))
@click.option("--locomo", type=_FILE, help="LoCoMo's locomo10.json, for `recall`.")
@click.option("--chats", type=_FILE, help="Other labelled chats, for `filing` and `model`.")
@click.option("--talk", type=_FILE, multiple=True, help='Real talk as {"text": ...} lines, to count what is filed.')
@click.option("--messages", "sizes", type=click.IntRange(min=1), multiple=True, help="A chat's length, for `scale`.")
@click.option("--json", is_flag=True, expose_value=False, hidden=True)
def main(
    parts: tuple[str, ...], locomo: Path | None, chats: Path | None, talk: tuple[Path, ...], sizes: tuple[int, ...]
) -> None:
    """Measure memory, printing one JSON object for each figure. The exit status is 1 if a target is missed.

    `recall` is search on LoCoMo. `filing` is the keyless writer on labelled chats. `scale` is import and search at
    3,000, 25,000 and 100,000 messages, and takes minutes. `model` takes one chat through the model, in about 15
    calls. The default is `filing`, `scale` and, with --locomo, `recall`.
    """
    if "recall" in parts and locomo is None:
        raise BadInputError("`recall` needs the LoCoMo file: give it with --locomo.")
    parts = parts or ("recall", "filing", "scale")
    settings, labelled = load_settings(), read_chats(chats or LONG_CHATS)

    def results() -> Iterator[Figures]:
        if "recall" in parts and locomo:
            figures: Figures = asyncio.run(measure_recall(locomo, settings))
            yield {"measure": "recall", **figures, "met": figures["recall_at_10"] >= LEAST_RECALL}
        if "filing" in parts:
            yield from _filing(labelled, talk, settings)
        # Smallest first: a child's peak memory starts from that of this process, which grows with each search.
        for size in sorted(sizes or SIZES) if "scale" in parts else ():
            figures = asyncio.run(measure_scale(size))
            yield {"measure": "scale", **figures, "met": _scales_well(figures)}
        if "model" in parts:
            figures = asyncio.run(run_with_model(labelled[0], settings))
            met = _filed_well(figures) and not figures["model_failures"]
            yield {"measure": "model", "tier": answered_by(settings), **figures, "met": met}

    missed = False
    for result in results():
        click.echo(json.dumps(result, ensure_ascii=False))
        missed |= result.get("met") is False
    sys.exit(int(missed))

import asyncio
import json
import logging
import sys
import warnings
from pathlib import Path

import click

from astra.errors import AstraError, BadInputError

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PARTS = ("recall", "filing", "scale", "model")


@click.command("memory")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--locomo", type=_FILE, help="LoCoMo, for `recall`.")
@click.option("--chats", type=_FILE, help="Other labelled chats, for `filing` and `model`.")
@click.option("--talk", type=_FILE, multiple=True, help='Real talk as {"text": ...} lines, to count what is filed.')
@click.option("--messages", "sizes", type=click.IntRange(min=1), multiple=True, help="A chat's length, for `scale`.")
def memory(
    parts: tuple[str, ...], locomo: Path | None, chats: Path | None, talk: tuple[Path, ...], sizes: tuple[int, ...]
) -> None:
    """Measure memory, printing one JSON object for each figure.

    `recall` is search on LoCoMo. `filing` is the keyless writer on labelled chats. `scale` is import and search at
    3,000, 25,000 and 100,000 messages. `model` takes one chat through the model, in at most 15 calls. The default
    is `filing`, `scale` and, with --locomo, `recall`.
    """
    from astra.evals.memory.chats import LONG_CHATS, TUNED_ON, read_chats
    from astra.evals.memory.filing import measure_filing, measure_junk, run_with_model
    from astra.evals.memory.locomo import measure_recall
    from astra.settings import load_settings

    def report(measure: str, figures: dict[str, object]) -> None:
        click.echo(json.dumps({"measure": measure, **figures}, ensure_ascii=False))

    parts = parts or ("filing", "scale", *(["recall"] if locomo else []))
    settings, labelled = load_settings(), read_chats(chats or LONG_CHATS)
    unseen = [chat for chat in labelled if chat.id not in TUNED_ON]
    if "recall" in parts:
        if locomo is None:
            raise BadInputError("`recall` needs the LoCoMo file: give it with --locomo.")
        report("recall", asyncio.run(measure_recall(locomo)))
    if "filing" in parts:
        if tuned := [chat for chat in labelled if chat.id in TUNED_ON]:
            report("filing, tuned on", asyncio.run(measure_filing(tuned, settings)))
        report("filing, held out", asyncio.run(measure_filing(unseen, settings)))
        for path in talk:
            report(f"filing, {path.name}", measure_junk(path))
    if "scale" in parts:
        from astra.evals.memory.scale import measure_scale

        for size in sizes or (3000, 25_000, 100_000):
            report("scale", asyncio.run(measure_scale(size)))
    if "model" in parts:
        report("model", asyncio.run(run_with_model((unseen or labelled)[0], settings)))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s", level=logging.CRITICAL)
    logging.getLogger("astra").setLevel(logging.INFO)
    warnings.simplefilter("ignore")
    try:
        memory()
    except AstraError as error:
        click.echo(error, err=True)
        sys.exit(2 if isinstance(error, BadInputError) else 1)

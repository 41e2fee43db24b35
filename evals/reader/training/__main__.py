import hashlib
import logging
from pathlib import Path
from random import Random

import click
import numpy as np
import torch

from astra.evals.reader import labelled
from astra.evals.reader.corpora import kept_out, load_rows
from astra.evals.reader.training import public
from astra.evals.reader.training.augment import Reteller
from astra.evals.reader.training.examples import Example, Prepared, example, prepare
from astra.evals.reader.training.fit import Network, calibrate, fit
from astra.evals.reader.training.head import OneMessage
from astra.tools.local.encoder import model_bytes
from astra.tools.local.reader.network import WEIGHTS

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
AN_EPOCH = {"dialogues": 60, "chatter": 60, "requests": 30}
"""How many chats of each public set an epoch draws, so that the group chats stay most of it."""


def _public(random: Random, **paths: Path | None) -> dict[str, list[labelled.Chat]]:
    rows = {name: [row for row in load_rows(path) if not kept_out(row)] if path else [] for name, path in paths.items()}
    return {
        "dialogues": [public.from_dialogue(row) for row in rows["dialogues"]],
        "chatter": list(public.from_chatter(rows["chatter"], random)),
        "requests": list(public.from_requests(rows["requests"], random)),
    }


@click.command()
@click.option("--dialogues", type=FILE, help="SGD's restaurant reservations.")
@click.option("--chatter", type=FILE, help="GoEmotions' comments.")
@click.option("--requests", type=FILE, help="CLINC150's requests.")
@click.option("--epochs", type=click.IntRange(1), default=5, show_default=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=str(WEIGHTS))
def main(epochs: int, out: Path, **paths: Path | None) -> None:
    """Train the local reader on the labelled chats, and on whichever public sets are given."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random, chats = Random(0), labelled.all_chats()
    extra = _public(random, **paths)
    held_back = [example(prepare(chat), chat, None, random) for chat in chats if labelled.is_held_back(chat)]
    own = [prepare(chat) for chat in chats if not labelled.is_held_back(chat)]
    reteller = Reteller([*(each.chat for each in own), *extra["dialogues"][:150]], random)

    def epoch() -> list[Example]:
        drawn = [chat for name, some in extra.items() for chat in random.sample(some, min(len(some), AN_EPOCH[name]))]
        chosen: list[Prepared] = [*own, *map(prepare, drawn)]
        random.shuffle(chosen)
        return [example(each, reteller.retell(each.chat), random.choice(own), random) for each in chosen]

    published = model_bytes()
    network = Network(published)
    fit(network, epoch, epochs, held_back)
    head = OneMessage(network.head, *calibrate(network, held_back)).to_onnx()
    np.savez_compressed(
        out,
        base_sha256=np.frombuffer(hashlib.sha256(published).digest(), np.uint8),
        patch=network.encoder.patch(),
        head=np.frombuffer(head, np.uint8),
    )


if __name__ == "__main__":
    main()

"""Trains heads.npz from examples.txt: `python -m astra.tools.browser.reading.train`. Needs scikit-learn."""

import random
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from astra.tools.browser.reading.meaning import TRAINED, plain, written_examples
from astra.tools.local.encoder import embed

DRAWS = 50
"""How many ways each template is filled in."""
PLAIN_WEIGHT = 4
"""An example that is no template counts this many times."""


def checksum() -> int:
    """Of all that the heads are trained on, so that a test can tell when they are out of date."""
    return zlib.crc32(repr([written_examples(section) for section in ("words", *TRAINED)]).encode())


def fill_in(template: str, chance: random.Random) -> str:
    text = re.sub(r"\{(.*?)\}", lambda choice: chance.choice(choice[1].split("/")), template)
    return plain(re.sub(r"\$(\w+)", lambda name: chance.choice(written_examples("words")[name[1]]), text))


def main() -> None:
    from sklearn.linear_model import LogisticRegression

    chance = random.Random(0)
    arrays: dict[str, Any] = {"checksum": checksum()}
    for topic in TRAINED:
        rows = []
        for kind, templates in written_examples(topic).items():
            for template in templates:
                texts = sorted({fill_in(template, chance) for _ in range(DRAWS)} - {""})
                rows += [(text, kind, max(1, PLAIN_WEIGHT / len(texts))) for text in texts]
        texts, kinds, weights = (list(column) for column in zip(*rows, strict=True))
        head = LogisticRegression(C=30, max_iter=2000).fit(embed(texts), kinds, sample_weight=weights)
        arrays[f"{topic}_weights"] = head.coef_.astype(np.float32)
        arrays[f"{topic}_bias"] = head.intercept_.astype(np.float32)
        print(f"{topic}: {len(texts)} examples")
    np.savez_compressed(Path(__file__).with_name("heads.npz"), **arrays)


if __name__ == "__main__":
    main()

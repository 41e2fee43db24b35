"""Small heads over MiniLM's vectors and hashed words. `astra.evals.memory.train` makes their weights."""

import re
import zlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from astra.tools.local.encoder import Vectors, embed

WEIGHTS = files("astra.tools.memory") / "weights.npz"
BUCKETS = 4096

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[?\U0001f300-\U0001faff]")


def plain(text: str) -> str:
    """As the heads were trained: whether someone types their apostrophes says nothing."""
    return re.sub("['’]", "", text.casefold()).strip(" .!,")


def word_features(text: str) -> Vectors:
    words = ["0" if word.isdigit() else word for word in _TOKEN.findall(plain(text))]
    names = [*words, *(f"{one} {other}" for one, other in pairwise(["^", *words, "$"]))]
    names += [f"{word[:5]}~" for word in words if len(word) > 5]
    features = np.zeros(BUCKETS, np.float32)
    features[[zlib.crc32(name.encode()) % BUCKETS for name in names]] = len(names) ** -0.25
    return features


def features_of(text: str, context: str | None = None) -> Vectors:
    """`context` is the whole message, where `text` is one clause of it."""
    meaning = embed([plain(text), plain(context or text)])
    return np.concatenate([meaning[0] * 3, meaning[1], word_features(text)])


@dataclass(frozen=True)
class Head:
    labels: list[str]
    layers: list[Vectors]
    """Each has a row for each of its inputs, then the bias."""

    def predict(self, features: Vectors) -> dict[str, float]:
        scores = features
        for depth, layer in enumerate(self.layers):
            active = np.flatnonzero(scores > 0 if depth else scores)
            scores = scores[active] @ layer[active] + layer[-1]
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


@cache
def load_head(name: str) -> Head:
    with WEIGHTS.open("rb") as file, np.load(file) as arrays:
        layers = [arrays[key].astype(np.float32) for key in sorted(arrays) if key.startswith(f"{name}_layer")]
        return Head(arrays[f"{name}_labels"].tolist(), layers)


def likeliest(chances: dict[str, float]) -> str:
    return max(chances, key=chances.__getitem__)

"""Small heads over MiniLM's vectors and hashed words. `astra.evals.memory.train` makes their weights."""

import re
import zlib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from astra.memory.words import STOP_WORDS
from astra.tools.local.encoder import Vectors, embed

WEIGHTS = files("astra.tools.memory") / "weights.npz"
ANCHORS = files("astra.tools.memory") / "anchors.npz"
"""A direction in MiniLM's space for each kind of word, such as jobs, pets and illnesses."""
BUCKETS = 4096
MOST_WORDS = 40
FAINT = 0.1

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


@cache
def load_anchors() -> Vectors:
    with ANCHORS.open("rb") as file, np.load(file) as arrays:
        anchors: Vectors = arrays["anchors"].astype(np.float32)
    return anchors


@lru_cache(maxsize=32768)
def _kinds_of(word: str) -> Vectors:
    kinds: Vectors = load_anchors() @ embed([word])[0]
    return kinds


def _kinds_in(text: str) -> Vectors:
    """A clause's vector blurs its one telling word, such as "midwife" or "beagle", so each word is heard alone too."""
    words = [word for word in _TOKEN.findall(plain(text))[:MOST_WORDS] if word.isalpha() and word not in STOP_WORDS]
    strongest = np.max([np.zeros(len(load_anchors()), np.float32), *map(_kinds_of, words)], axis=0)
    kinds: Vectors = np.maximum(strongest - FAINT, 0)
    return kinds


def features_of(text: str, context: str | None = None) -> Vectors:
    """`context` is the whole message, where `text` is one clause of it."""
    meaning = embed([plain(text), plain(context or text)])
    return np.concatenate([meaning[0] * 3, meaning[1], _kinds_in(text) * 8, word_features(text)])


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

"""The trained parts: linear heads over MiniLM's states and hashed text features."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from astra.tools.local.encoder import Vectors, load_encoder

BUCKETS = 8192
WEIGHTS = files("astra.tools.local.reader") / "weights.npz"


@dataclass(frozen=True)
class Features:
    dense: Vectors
    buckets: NDArray[np.int64]
    strength: float
    """The value of every bucket that is hit."""


def hashed(names: Iterable[str]) -> NDArray[np.int64]:
    return np.unique(np.array([zlib.crc32(name.encode()) % BUCKETS for name in names], dtype=np.int64))


def token_states(text: str) -> tuple[Vectors, list[tuple[int, int]]]:
    """MiniLM's vector for each token, and the characters that it covers."""
    tokenizer, session = load_encoder()
    encoding = tokenizer.encode(text)
    ids = np.array([encoding.ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return session.run(None, inputs)[0][0], encoding.offsets


@dataclass(frozen=True)
class Head:
    labels: list[str]
    weights: Vectors
    """A row for each dense feature, then for each bucket, then the bias."""

    def predict(self, features: Features) -> dict[str, float]:
        size = len(features.dense)
        scores = features.dense @ self.weights[:size] + self.weights[-1]
        scores += features.strength * self.weights[size + features.buckets].sum(axis=0)
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


@cache
def load_head(name: str) -> Head:
    with WEIGHTS.open("rb") as file, np.load(file) as arrays:
        return Head(arrays[f"{name}_labels"].tolist(), arrays[name].astype(np.float32))

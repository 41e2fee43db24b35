"""Common needs behind vague wishes, each with what sites call the setting that meets it. They are model-written."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from astra.tools.browser.finding.wishes import Wish
from astra.tools.local.encoder import Vectors, embed

MOST_NEEDS = 3
LEAST_COSINE = 0.38


@dataclass(frozen=True)
class Need:
    remedies: tuple[str, ...]
    """Plain wishes that would meet it."""
    sections: str
    """Where sites keep such a setting."""
    examples: tuple[str, ...]


@cache
def all_needs() -> list[Need]:
    lines = (files(__package__) / "needs.txt").read_text(encoding="utf-8").splitlines()
    rows = [[part.strip() for part in line.split("|")] for line in lines if line and not line.startswith("#")]
    return [Need(_items(remedies), sections, _items(examples)) for remedies, sections, examples in rows]


def _items(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(";"))


def phrases() -> list[tuple[str, Need]]:
    return [(phrase.lower(), need) for need in all_needs() for phrase in (*need.examples, *need.remedies)]


@cache
def vectors() -> Vectors:
    """Kept in a file, since they take seconds to work out. `python -m` on this module writes it."""
    with (files(__package__) / "needs.npz").open("rb") as file:
        stored = np.load(file)["vectors"].astype(np.float32)
    unit: Vectors = stored / np.linalg.norm(stored, axis=1, keepdims=True)
    return unit


def needs_behind(wish: Wish) -> list[tuple[Need, float]]:
    """The likeliest, each with a likeness from 0 to 1."""
    cosines: dict[Need, list[float]] = {}
    for (_, need), cosine in zip(phrases(), vectors() @ embed([wish.text.lower()])[0], strict=True):
        cosines.setdefault(need, []).append(float(cosine))
    scores = {need: float(np.dot(sorted(found, reverse=True)[:2], (0.7, 0.3))) for need, found in cosines.items()}
    best = sorted(scores, key=lambda need: -scores[need])[:MOST_NEEDS]
    top = scores[best[0]]
    return [
        (need, min(1.0, 0.3 + scores[need]) - 1.2 * (top - scores[need]))
        for need in best
        if scores[need] >= LEAST_COSINE
    ]


if __name__ == "__main__":
    found = embed([phrase for phrase, _ in phrases()])
    packed = np.round(found / np.abs(found).max(axis=1, keepdims=True) * 31).astype(np.int8)
    np.savez_compressed(str(files("astra.tools.browser.finding") / "needs.npz"), vectors=packed)

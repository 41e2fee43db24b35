"""Rebuilds the weights of memory's local heads: `python -m astra.evals.memory.train`."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import numpy as np
from scipy import sparse  # type: ignore[import-untyped]
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from astra.evals.memory.chats import read_talk
from astra.evals.memory.samples import real_talk_samples, request_samples, statement_samples
from astra.evals.memory.templates import Sample, fillers
from astra.tools.local.encoder import Vectors, embed
from astra.tools.memory.heads import ANCHORS, BUCKETS, WEIGHTS, Head, plain, word_features

ROWS_AT_ONCE = 2048
SHARES_HIDDEN = (0, 0.3, 0.6)
KINDS_OF_WORD = (
    "allergen", "dish", "diet", "drink", "illness", "condition", "aid", "ailment", "part", "place", "country", "firm",
    "job", "role", "subject", "pet", "kid", "spouse", "rel", "name", "day", "days", "month", "duty", "hobby",
    "instrument", "thing", "fear", "language", "team", "vehicle", "dwelling", "grand", "noun", "did", "adj", "mood",
)  # fmt: skip


def save_anchors() -> None:
    centres = np.array([embed([plain(word) for word in fillers()[kind]]).mean(axis=0) for kind in KINDS_OF_WORD])
    centres -= centres.mean(axis=0)
    anchors = centres / np.linalg.norm(centres, axis=1, keepdims=True)
    np.savez_compressed(str(ANCHORS), anchors=anchors.astype(np.float16))


def _half_blind(rows: Vectors, chance: np.random.Generator) -> Vectors:
    """Hiding some words makes a head lean on meaning, which is all that it has for words that it never saw."""
    row, word = np.nonzero(rows[:, -BUCKETS:])
    hidden = chance.random(len(row)) < chance.choice(SHARES_HIDDEN, len(rows))[row]
    rows[row[hidden], word[hidden] - BUCKETS] = 0
    return rows


def fit(rows: sparse.csr_matrix, labels: Sequence[str], hidden: tuple[int, ...], passes: int, rate: float) -> Head:
    model = MLPClassifier(hidden, alpha=0.02, batch_size=128, learning_rate_init=rate, random_state=1)
    chance, answers, classes = np.random.default_rng(1), np.array(labels), sorted(set(labels))
    late: list[list[Vectors]] = []
    for number in range(passes):
        for some in np.array_split(chance.permutation(len(labels)), len(labels) // ROWS_AT_ONCE + 1):
            model.partial_fit(_half_blind(rows[some].toarray(), chance), answers[some], classes=classes)
        if 2 * number >= passes:
            late.append([np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)])
    layers = [np.mean(layer, axis=0) for layer in zip(*late, strict=True)]  # steadier than the last pass alone
    if len(classes) == 2:  # they come as one score
        layers[-1] = np.hstack([np.zeros_like(layers[-1]), layers[-1]])
    return Head(classes, layers)


def _rows(samples: Sequence[Sample]) -> sparse.csr_matrix:
    return sparse.vstack([sparse.csr_matrix(one.features) for one in samples], "csr")


def statement_heads(samples: Sequence[Sample]) -> dict[str, Head]:
    rows, stated = _rows(samples), [place for place, one in enumerate(samples) if one.topic]
    words = sparse.vstack([sparse.csr_matrix(word_features(one.clause)) for one in samples], "csr")
    return {
        "glance": fit(words, ["yes" if one.topic else "no" for one in samples], (), 6, 0.02),
        "topic": fit(rows, [one.topic or one.kind for one in samples], (64,), 10, 0.003),
        "kind": fit(rows[stated], [samples[place].kind for place in stated], (), 8, 0.01),
    }


def request_head(samples: Sequence[Sample]) -> Head:
    return fit(_rows(samples), [one.kind for one in samples], (32,), 16, 0.003)


def save(heads: Mapping[str, Head]) -> None:
    arrays = {f"{name}_labels": np.array(head.labels) for name, head in heads.items()}
    for name, head in heads.items():
        arrays |= {f"{name}_layer{depth}": layer.astype(np.float16) for depth, layer in enumerate(head.layers)}
    np.savez_compressed(str(WEIGHTS), allow_pickle=False, **arrays)


@click.command()
@click.argument("talk", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(talk: tuple[Path, ...]) -> None:
    """TALK are files of real messages, one {"text": ...} a line. Only their even lines are learned from."""
    with threadpool_limits(1):
        save_anchors()
        samples = statement_samples()
        samples += real_talk_samples([text for path in talk for text in read_talk(path)[1::2]], samples)
        save(statement_heads(samples) | {"request": request_head(request_samples())})
    click.echo(f"Trained in {time.process_time():.0f} CPU-seconds; wrote {WEIGHTS}.")


if __name__ == "__main__":
    main()

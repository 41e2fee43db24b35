"""Rebuilds the local reader's weights: `python -m astra.evals.reader.train`."""

import time
from collections.abc import Sequence
from random import Random

import numpy as np
from scipy import sparse  # type: ignore[import-untyped]
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from astra.evals.reader.templates import Line, Writer
from astra.tools.local.reader.acts import line_features, outline
from astra.tools.local.reader.heads import BUCKETS, WEIGHTS, Features, Head
from astra.tools.local.reader.tagger import split_words, tag, word_features

TAGGER_LINES = 6000


def fit(rows: Sequence[Features], labels: Sequence[str], *, freedom: float) -> Head:
    values = np.concatenate([np.full(len(row.buckets), row.strength, dtype=np.float32) for row in rows])
    offsets = np.cumsum([0, *(len(row.buckets) for row in rows)])
    hits = sparse.csr_matrix((values, np.concatenate([row.buckets for row in rows]), offsets), (len(rows), BUCKETS))
    matrix = sparse.hstack([sparse.csr_matrix(np.array([row.dense for row in rows])), hits], "csr", np.float32)
    model = LogisticRegression(C=freedom, max_iter=300, tol=3e-4).fit(matrix, labels)
    return Head(model.classes_.tolist(), np.vstack([model.coef_.T, model.intercept_]))


def train_tagger(lines: Sequence[Line]) -> Head:
    rows, labels = [], []
    for line in lines:
        words = split_words(line.text)
        rows += word_features(line.text, words)
        labels += [next((s.kind for s in line.spans if s.start <= word.start < s.end), "other") for word in words]
    return fit(rows, labels, freedom=0.5)


def train_acts(lines: Sequence[Line], tagger: Head) -> Head:
    # The tagger's own spans, mistakes included, are what this head will be given.
    outlines = dict.fromkeys((outline(line.text, tag(line.text, tagger)), line.act) for line in lines)
    return fit([line_features(text) for text, _ in outlines], [act for _, act in outlines], freedom=4)


def main() -> None:
    lines = Writer(seed=1).lines()
    with threadpool_limits(1):
        tagger = train_tagger(Random(1).sample(lines, TAGGER_LINES))
        acts = train_acts(lines, tagger)
    np.savez_compressed(
        str(WEIGHTS),
        tagger=tagger.weights.astype(np.float16),
        tagger_labels=tagger.labels,
        acts=acts.weights.astype(np.float16),
        acts_labels=acts.labels,
    )
    print(f"Trained on {len(lines)} lines in {time.process_time():.0f} CPU-seconds; wrote {WEIGHTS}.")


if __name__ == "__main__":
    main()

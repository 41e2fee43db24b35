"""Rebuilds the weights of memory's local heads from model-written lines: `python -m astra.evals.memory.train`."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse  # type: ignore[import-untyped]
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from astra.evals.memory.chats import GROUP_CHATS, LONG_CHATS, TUNED_ON, read_chats
from astra.evals.memory.templates import Sample, Writer, templates
from astra.tools.local.encoder import Vectors
from astra.tools.memory.heads import BUCKETS, WEIGHTS, Head, word_features
from astra.tools.memory.statements import clauses_of

SOMEONE_ELSE = (
    ("you", "youre", "you have", " your ", " you", " you "),
    ("they", "theyre", "they have", " their ", " them", " they "),
    ("she", "she's", "she has", " her ", " her", " she "),
    ("{name}", "{name} is", "{name} has", " his ", " him", " he "),
    ("my {rel}", "my {rel} is", "my {rel} has", " her ", " her", " she "),
    ("{someone}", "{someone} is", "{someone} has", " his ", " him", " he "),
    ("do you", "are you", "have you got", " your ", " you", " you "),
)


def _of_someone_else(template: str, writer: Writer) -> Iterator[str]:
    """The same statement about another person, which differs in little but the pronoun."""
    if template.startswith(("{i} ", "{im} ", "{ive} ")):
        forms = writer.random.choice(SOMEONE_ELSE)
        for mine, theirs in zip(("{i}", "{im}", "{ive}", " my ", " me", " i "), forms, strict=True):
            template = template.replace(mine, theirs)
        yield re.sub(r"[\[\]]", "", template)


def _chat_samples() -> Iterator[Sample]:
    """Real banter is stranger than any template. These chats' messages count as chatter unless they hold a fact."""
    for chat in read_chats(GROUP_CHATS) + [chat for chat in read_chats(LONG_CHATS) if chat.id in TUNED_ON]:
        for message in chat.messages:
            labels = (label for label in chat.facts + chat.not_facts if label.why in ("", "superseded"))
            if not any(label.is_stated_by(message) for label in labels):
                yield from (Sample(clause, message.text, "chatter") for _, clause in clauses_of(message.text))


def statement_samples(writer: Writer) -> list[Sample]:
    samples = []
    for labels, template in templates("facts.txt"):
        for _ in range(24 if re.search("{place}|{firm}", template) else 12 if "{" in template else 8):
            samples += writer.samples(template, *labels)
        for _ in range(2):
            for other in _of_someone_else(template, writer):
                samples += writer.samples(other, "someone_else")
    for (kind,), template in templates("not-facts.txt"):
        for _ in range({"chatter": 4, "filler": 60}.get(kind, 12)):
            samples += writer.samples(template, "chatter" if kind == "filler" else kind)
    return list(dict.fromkeys(samples)) + 3 * list(_chat_samples())


def request_samples(writer: Writer) -> list[Sample]:
    samples = []
    for (kind,), template in templates("requests.txt"):
        for _ in range(16):
            lead = writer.random.choice(["", "", "", "hey ", "please ", "ok ", "can you ", "btw ", "actually ", "no "])
            text = lead + writer.fill(template) + writer.random.choice(["", "", "", "?", " please", " thanks", " lol"])
            samples.append(Sample(text, text, kind))
    return list(dict.fromkeys(samples + [Sample(text, text, "none") for text in _plain_talk(writer)]))


def _plain_talk(writer: Writer) -> list[str]:
    return [text for text in (writer.chatter() for _ in range(400)) if not text.startswith("astra")]


def fit(rows: Iterable[Vectors], labels: Sequence[str], freedom: float) -> Head:
    matrix = sparse.vstack([sparse.csr_matrix(row) for row in rows], "csr")
    model = LogisticRegression(C=freedom, max_iter=400, tol=4e-5).fit(matrix, labels)
    weights = np.vstack([model.coef_.T, model.intercept_])
    if weights.shape[1] == 1:  # two classes come as one score
        weights = np.hstack([np.zeros_like(weights), weights])
    return Head(model.classes_.tolist(), weights)


def _half_blind(samples: Sequence[Sample]) -> Iterator[Vectors]:
    """Hiding some words makes a head lean on meaning, which is all that it has for words that it never saw."""
    chance = np.random.default_rng(1)
    for sample in samples:
        features = sample.features
        features[-BUCKETS:] *= chance.random(BUCKETS) > chance.choice([0, 0.3, 0.6])
        yield features


def train_heads() -> dict[str, Head]:
    samples, requests = statement_samples(Writer(seed=1)), request_samples(Writer(seed=2))
    stated, glances = [one for one in samples if one.topic], (word_features(one.clause) for one in samples)
    return {
        "glance": fit(glances, ["yes" if one.topic else "no" for one in samples], 0.3),
        "topic": fit(_half_blind(samples), [one.topic or one.kind for one in samples], 1),
        "kind": fit((one.features for one in stated), [one.kind for one in stated], 3),
        "request": fit((one.features for one in requests), [one.kind for one in requests], 5),
    }


def main() -> None:
    with threadpool_limits(1):
        heads = train_heads()
    arrays = {f"{name}_labels": np.array(head.labels) for name, head in heads.items()}
    arrays |= {name: head.weights.astype(np.float16) for name, head in heads.items()}
    np.savez_compressed(str(WEIGHTS), allow_pickle=False, **arrays)
    print(f"Trained in {time.process_time():.0f} CPU-seconds; wrote {WEIGHTS}.")


if __name__ == "__main__":
    main()

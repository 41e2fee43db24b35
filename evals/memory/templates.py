"""Fills the model-written templates beside this file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random

from astra.tools.local.encoder import Vectors
from astra.tools.memory.heads import features_of
from astra.tools.memory.statements import KINDS, clauses_of


@dataclass(frozen=True)
class Sample:
    clause: str
    message: str
    kind: str
    topic: str = ""

    @property
    def features(self) -> Vectors:
        return features_of(self.clause, self.message)


def unmarked(text: str) -> str:
    return re.sub(r"[\[\]]", "", text)


@cache
def _lines(name: str) -> list[str]:
    lines = (files(__package__) / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def fillers() -> dict[str, list[str]]:
    entries = (line.split(": ", 1) for line in _lines("fillers.txt"))
    return {name: values.split(" | ") for name, values in entries}


def templates(name: str) -> Iterator[tuple[list[str], str]]:
    labels: list[str] = []
    for line in _lines(name):
        if line.startswith("= "):
            labels = line.split()[1:]
        else:
            yield labels, line


class Writer:
    """Fills templates and dresses them in the clutter of real chat."""

    def __init__(self, seed: int | str) -> None:
        self.random = Random(seed)
        self._fillers = fillers()
        self._chatter = [line for (kind,), line in templates("not-facts.txt") if kind in ("chatter", "filler")]

    def fill(self, template: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: self._filler(slot[1]), template)

    def _filler(self, slot: str) -> str:
        """A name that a head has never seen must not sway it, so half the places and firms are made up."""
        if slot in ("place", "firm") and self.random.random() < 0.5:
            slot = f"made_up_{slot}"
        return self.fill(self.random.choice(self._fillers[slot]))

    def chatter(self) -> str:
        return self.fill(self.random.choice(self._chatter))

    def _sometimes(self, chance: float, text: str) -> str:
        return text if self.random.random() < chance else ""

    def samples(self, template: str, kind: str, topic: str = "") -> list[Sample]:
        text = self.fill(template)
        if kind in KINDS and "[" not in text:
            text = f"[{text}]"
        if self.random.random() < 0.15:
            text = re.sub(r"^(\[?)(?:i|I) (?=\w)", r"\1", text)  # chat often drops the subject
        text = self._sometimes(0.3, self.fill("{lead} ")) + text + self._sometimes(0.3, self.fill(" {tail}"))
        text += self._sometimes(0.2, f" {self.random.choice(['and', 'so'])} {self.chatter()}")
        before, after = self._sometimes(0.35, self.chatter()), self._sometimes(0.35, self.chatter())
        message = unmarked(self.random.choice([", ", ". "]).join(filter(None, (before, text, after))))
        own = [clause for _, clause in clauses_of(text) if kind not in KINDS or "[" in clause]
        return [Sample(unmarked(clause), message, kind, topic) for clause in own] + [
            Sample(clause, message, "chatter") for _, clause in clauses_of(before)[:1] if self.random.random() < 0.5
        ]

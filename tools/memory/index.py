"""A chat's search index. It is derived in the process from the stored records, so every store gives the same."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from astra.memory.log import HEARD, PAUSE, Said, kind_of
from astra.memory.summaries import DIGEST_MARK
from astra.memory.vectors import Block
from astra.memory.words import STOP_WORDS, stem, words_of
from astra.tools.local.encoder import DIMENSIONS, Vectors

SHORTEST_ROOT = 4
ROWS_AT_ONCE = 1024

_FIRST_PERSON = frozenset(("i", "im", "me", "my", "we", "our"))
_TELLS_WHEN = re.compile(
    r"\b(?:yesterday|tonight|tomorrow|ago|last|next|since|recently|weeks?|weekend|months?|years?|\w+day|20\d\d)\b", re.I
)
_TRAITS = (
    "conversation", "place", "seconds", "speaker", "length", "novelty", "first_person", "tells_when", "asks",
    "ends_asking",
)  # fmt: skip

Column = NDArray[np.float64]


@dataclass
class Index:
    rows: list[Said] = field(default_factory=list)
    speakers: dict[str, int] = field(default_factory=dict)
    """A number for each name."""
    outdated: list[int] = field(default_factory=list)
    """Rows whose message has since been edited."""
    _row_of: dict[str, int] = field(default_factory=dict)
    _heard_ids: dict[str, int] = field(default_factory=dict)
    _postings: dict[str, "array[int]"] = field(default_factory=dict)
    """For each term, a row for each time that it occurs."""
    _by_root: dict[str, list[str]] = field(default_factory=dict)
    _traits: "array[float]" = field(default_factory=lambda: array("d"))
    _codes: NDArray[np.int8] = field(default_factory=lambda: np.zeros((0, DIMENSIONS), np.int8))
    _scales: Vectors = field(default_factory=lambda: np.zeros(0, np.float32))
    """What makes each row of codes a unit vector; 0 for a row that has no vector yet."""

    def add(self, messages: Sequence[Said]) -> None:
        if not messages:
            return
        for said in messages:
            self._add(said)
        self.__dict__.pop("traits", None)
        if len(self.rows) > len(self._scales):
            room = len(self.rows) + ROWS_AT_ONCE
            codes, scales = np.zeros((room, DIMENSIONS), np.int8), np.zeros(room, np.float32)
            codes[: len(self._codes)], scales[: len(self._scales)] = self._codes, self._scales
            self._codes, self._scales = codes, scales

    def _add(self, said: Said) -> None:
        row, words = len(self.rows), words_of(said.text)
        terms = [stem(word) for word in words if word not in STOP_WORDS]
        novelty = len({term for term in terms if term not in self._postings})
        for term in terms:
            if term not in self._postings:
                self._postings[term] = array("i")
                if len(term) >= SHORTEST_ROOT:
                    self._by_root.setdefault(term[:SHORTEST_ROOT], []).append(term)
            self._postings[term].append(row)

        conversation, place = self._traits[-len(_TRAITS) :][:2] if row else (-1.0, 0.0)
        is_summary = said.key.startswith(DIGEST_MARK)
        follows = row and not is_summary and abs(said.at - self.rows[-1].at) <= PAUSE
        follows = follows and not self.rows[-1].key.startswith(DIGEST_MARK)
        self._traits.extend((conversation, place + 1) if follows else (conversation + 1, 0))
        self._traits.extend((said.at.timestamp(), self.speakers.setdefault(said.name, len(self.speakers))))
        self._traits.extend((len(terms), novelty, sum(word in _FIRST_PERSON for word in words)))
        self._traits.extend((bool(_TELLS_WHEN.search(said.text)), "?" in said.text, said.text.endswith("?")))

        if not is_summary and kind_of(said.key) == HEARD:
            if said.id in self._heard_ids:
                self.outdated.append(self._heard_ids[said.id])
            self._heard_ids[said.id] = row
        self._row_of[said.key] = row
        self.rows.append(said)

    def message(self, key: str) -> Said | None:
        return self.rows[self._row_of[key]] if key in self._row_of else None

    @cached_property
    def traits(self) -> dict[str, Column]:
        """What is known of each row before any query, a column for each trait."""
        return dict(zip(_TRAITS, np.array(self._traits).reshape(-1, len(_TRAITS)).T.copy(), strict=True))

    def counts(self, terms: Sequence[str]) -> Column:
        """How often the terms occur in each row."""
        rows = [np.array(self._postings[term]) for term in terms if term in self._postings]
        if not rows:
            return np.zeros(len(self.rows))
        return np.bincount(np.concatenate(rows), minlength=len(self.rows)).astype(np.float64)

    def kin_of(self, term: str) -> list[str]:
        """Terms that start as this one does, such as "allergic" and "allergy", which the stemmer leaves apart."""
        family = self._by_root.get(term[:SHORTEST_ROOT], ())
        return [other for other in family if other != term and _share_a_root(term, other)]

    def add_vectors(self, block: Block) -> None:
        known = [place for place, key in enumerate(block.keys) if key in self._row_of]
        codes = np.frombuffer(block.data, np.int8).reshape(-1, DIMENSIONS)[known]
        rows = [self._row_of[block.keys[place]] for place in known]
        self._codes[rows] = codes
        self._scales[rows] = 1 / np.linalg.norm(codes.astype(np.float32), axis=1)

    @property
    def has_vector(self) -> NDArray[np.bool_]:
        return self._scales[: len(self.rows)] > 0

    def cosines(self, vector: Vectors) -> Column:
        """Bytes are widened a slice at a time, which needs a quarter of the memory of a matrix of floats."""
        dots = [
            self._codes[start : start + ROWS_AT_ONCE].astype(np.float32) @ vector
            for start in range(0, len(self._codes), ROWS_AT_ONCE)
        ]
        return (np.concatenate(dots) * self._scales)[: len(self.rows)].astype(np.float64)


def _share_a_root(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return long.startswith(short if len(short) < 6 else short[:-1])

"""A message as the encoder takes it, and the spans that its tokens' tags make."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from astra.links import link_spans
from astra.tools.local.encoder import Vectors, load_tokenizer
from astra.tools.local.reader.labels import SPAN_KINDS, Span
from astra.when import when_spans

LONGEST_LINE = 1000
SHAPES = 10
_PATTERNS = ("day", "past", "time", "shift")
_PEOPLE = ("p", "xp", "mp")
"""Only names stand side by side with nothing between them."""
_OUTSIDE_WEIGHT = 0.7
"""A missed day or name costs more than a spare one, which the acts mostly disarm."""


@dataclass(frozen=True)
class Tokens:
    text: str
    ids: tuple[int, ...]
    edges: tuple[tuple[int, int], ...]
    """The characters that each token covers: none for the opening and closing marks."""
    words: tuple[int | None, ...]
    patterns: tuple[Span, ...]
    """What looks like a day or a time."""


def _spelled_out(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text with words for links and emoji, which the encoder's vocabulary lacks, and each character's origin."""
    links = {start: end for start, end, _ in link_spans(text)}
    plain, origins, at = "", list[tuple[int, int]](), 0
    while at < len(text):
        char, end = text[at], links.get(at, at + 1)
        category = unicodedata.category(char)
        if at in links:
            piece = " http "
        elif category == "So":
            piece = "" if text[at - 1 : at] == char else f" {' '.join(unicodedata.name(char, '').split()[:3])} "
        elif category in ("Sk", "Cs") or (not char.isdigit() and text[max(0, at - 2) : at] == 2 * char):
            piece = ""
        else:
            piece = char.replace("’", "'")
        if not piece and origins:
            origins[-1] = (origins[-1][0], end)
        origins += [(at, end)] * len(piece)
        plain, at = plain + piece, end
    return plain, origins


@lru_cache(maxsize=1024)
def tokenize(text: str) -> Tokens:
    text = text[:LONGEST_LINE]
    plain, origins = _spelled_out(text)
    encoding = load_tokenizer().encode(plain)
    edges = [(origins[start][0], origins[end - 1][1]) if start < end else (0, 0) for start, end in encoding.offsets]
    patterns = tuple(Span(*span) for span in when_spans(text))
    return Tokens(text, tuple(encoding.ids), tuple(edges), tuple(encoding.word_ids), patterns)


def shapes(tokens: Tokens, names: Collection[str]) -> Vectors:
    """What the uncased encoder cannot see of each token: capitals, members' names, and the patterns' finds."""
    rows = np.zeros((len(tokens.ids), SHAPES), dtype=np.float32)
    text, all_lower = tokens.text, tokens.text[1:].islower()
    for indexes, start, end in _words(tokens):
        word = text[start:end]
        inside = {span.kind for span in tokens.patterns if span.start < end and start < span.end}
        spaced = start == 0 or text[start - 1].isspace()
        cased = (word[:1].isupper(), word.isupper() and len(word) > 1, all_lower)
        rows[indexes, 1:] = (*cased, spaced, word.casefold() in names, *(kind in inside for kind in _PATTERNS))
        rows[indexes[0], 0] = 1
    return rows


def _words(tokens: Tokens) -> list[tuple[list[int], int, int]]:
    """Each word's tokens, and where it starts and ends."""
    groups = groupby(range(len(tokens.ids)), key=tokens.words.__getitem__)
    found = [list(indexes) for word, indexes in groups if word is not None]
    return [(indexes, tokens.edges[indexes[0]][0], tokens.edges[indexes[-1]][1]) for indexes in found]


def tags_of(tokens: Tokens, spans: Sequence[Span]) -> list[int]:
    """Each token's index in TAGS."""
    tags = [0] * len(tokens.ids)
    for span in spans:
        inside = [indexes for indexes, start, end in _words(tokens) if span.start < end and start < span.end]
        for place, indexes in enumerate(inside):
            for index in indexes:
                tags[index] = 1 + 2 * SPAN_KINDS.index(span.kind) + bool(place)
    return tags


def spans_of(tokens: Tokens, odds: Vectors) -> tuple[Span, ...]:
    """The likeliest well-formed tagging of the words, by Viterbi's algorithm."""
    words = _words(tokens)
    if not words:
        return ()
    scores = np.log(np.array([odds[indexes].mean(axis=0) for indexes, _, _ in words]) + 1e-9)
    scores[:, 0] += np.log(_OUTSIDE_WEIGHT)
    allowed = np.zeros((odds.shape[1],) * 2)
    for rest in range(2, len(allowed), 2):
        allowed[:, rest] = -np.inf
        allowed[rest - 1 : rest + 1, rest] = 0
    best, trail = allowed[0] + scores[0], []
    for row in scores[1:]:
        steps = best[:, None] + allowed
        trail.append(steps.argmax(axis=0))
        best = steps.max(axis=0) + row
    path = [int(best.argmax())]
    for came_from in reversed(trail):
        path.insert(0, int(came_from[path[0]]))
    spans: list[Span] = []
    for tag, (indexes, start, end) in zip(path, words, strict=True):
        if tag:
            kind, first = SPAN_KINDS[(tag - 1) // 2], tag - 1 + tag % 2
            span = Span(start, end, kind, float(odds[indexes, first : first + 2].sum(axis=1).mean()))
            adjoins = spans and spans[-1].kind == kind and not tokens.text[spans[-1].end : start].strip()
            if adjoins and (tag != first or kind not in _PEOPLE):
                before = spans.pop()
                span = Span(before.start, end, kind, max(before.odds, span.odds))
            spans.append(span)
    return tuple(spans)

"""Tags the words that name a venue, an activity, a person or a guest."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from astra.events import ASTRA
from astra.links import link_spans
from astra.tools.local.reader.heads import Features, Head, hashed, token_states
from astra.when import when_spans

_WORD = re.compile(r"\w+(?:['’-]\w+)*|[^\w\s]")
_JOINERS = {"&", "and", "of", "de", "la", "the", "n"}
_LIKELY_VENUE = 0.4
_LOWER_CASE_VENUE = 0.7
_CAPITALISED_VENUE = 0.15


@dataclass(frozen=True, order=True)
class Span:
    start: int
    end: int
    kind: str


def _shape(word: str) -> str:
    return re.sub(
        r"(.)\1+", r"\1", re.sub(r"\d", "9", "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in word))
    )


def split_words(text: str) -> list[Span]:
    """The words, each with the kind that patterns give it: a link, a day, a time, or none."""
    links = [Span(start, end, "link") for start, end, _ in link_spans(text)]
    moments = when_spans(text)
    return sorted(
        links
        + [
            Span(*match.span(), next((kind for start, end, kind in moments if start <= match.start() < end), ""))
            for match in _WORD.finditer(text)
            if not any(link.start <= match.start() < link.end for link in links)
        ]
    )


def word_features(text: str, words: list[Span]) -> list[Features]:
    written = ["link" if word.kind == "link" else text[word.start : word.end] for word in words]
    states, offsets = token_states(" ".join(written))
    token_starts = np.array([start if end else -1 for start, end in offsets])
    names = [
        "^",
        "^",
        *(word.kind.upper() or each.lower() for word, each in zip(words, written, strict=True)),
        "$",
        "$",
    ]
    shapes = ["^", *map(_shape, written), "$"]
    features, position = [], 0
    for index, each in enumerate(written):
        own = states[(token_starts >= position) & (token_starts < position + len(each))]
        position += len(each) + 1
        far_left, left, name, right, far_right = names[index : index + 5]
        before, shape, after = shapes[index : index + 3]
        cues = [f"w {name}", f"l {left}", f"r {right}", f"ll {far_left} {left}", f"rr {right} {far_right}"]
        cues += [f"l2 {far_left}", f"r2 {far_right}", f"s {shape}", f"ls {before} {shape}", f"rs {shape} {after}"]
        cues += [f"lws {left} {shape}", f"sss {before} {shape} {after}", f"end {name[-2:]}"]
        features.append(Features(own.mean(axis=0) / 2 if len(own) else np.zeros_like(states[0]), hashed(cues), 1.0))
    return features


def _grow_venues(written: list[str], kinds: list[str], free: list[bool]) -> None:
    """A name runs on through capitalised words, and through "&" or "of" between them."""
    for step in (1, -1):
        for index in range(len(kinds))[::step]:
            near, far = index + step, index + 2 * step
            if kinds[index] != "venue" or not written[index][0].isupper() or not 0 <= near < len(kinds):
                continue
            # A sentence's first word has its capital anyway.
            opens = near == 0 or written[near - 1] in ".!?:"
            if free[near] and written[near].capitalize()[:2] == written[near][:2] and written[near][0].isupper():
                if written[near] == "The" or not (opens or written[near] == "I" or written[near][:2] in ("I'", "I’")):
                    kinds[near] = "venue"
            elif written[near] in _JOINERS and 0 <= far < len(kinds) and free[far] and written[far][0].isupper():
                joined = written[near] in ("&", "of") or kinds[far] == "venue"
                kinds[near], kinds[far] = ("venue", "venue") if joined else (kinds[near], kinds[far])


def tag(text: str, head: Head, members: Collection[str] = (), places: Collection[str] = ()) -> list[Span]:
    """`members` and `places` are the names that the chat already knows."""
    words = split_words(text)
    written = [text[word.start : word.end] for word in words]
    known = [found.span() for place in places for found in re.finditer(rf"(?<!\w){re.escape(place)}(?!\w)", text, re.I)]
    first_names = {part.casefold() for name in members for part in name.split()[:1]}
    kinds, free, sureness = [], [], []
    for index, (word, features) in enumerate(zip(words, word_features(text, words), strict=True)):
        odds, each = head.predict(features), written[index]
        capital = index > 0 and each[0].isupper() and not each.isupper()
        member = re.sub(r"['’]s$", "", each.casefold()) in first_names and odds["other"] < 0.98
        if word.kind != "link" and any(start <= word.start < end for start, end in known):
            kind, odds["venue"] = "venue", 1.0
        elif each.casefold() == ASTRA or (word.kind and not (each.isdecimal() and odds["venue"] > 0.9)):
            kind = "other"
        elif member and odds["venue"] < (0.9 if each.casefold() in first_names else _LIKELY_VENUE):
            kind = "person"
        elif odds["venue"] > (_CAPITALISED_VENUE if capital and odds["person"] < 0.5 else _LIKELY_VENUE):
            kind = "venue"
        else:
            kind = max(("other", "activity", "person", "guest"), key=odds.__getitem__)
        if kind == "venue" and index and written[index - 1].lower() in ("at", "@"):
            odds["venue"] = max(odds["venue"], _LOWER_CASE_VENUE)
        kinds.append(kind)
        sureness.append(odds["venue"])
        free.append(not word.kind and each.casefold() != ASTRA and not (member and kind == "person"))
    _grow_venues(written, kinds, free)

    spans = []
    for kind, group in groupby(range(len(words)), kinds.__getitem__):
        run = [index for index in group if written[index][0].isalnum()]
        # A writer who gave two of a name's words their capitals would have given the last its own.
        cased = kind == "venue" and sum(written[index][0].isupper() for index in run) > 1
        while run and (written[run[-1]].lower() in _JOINERS or (cased and written[run[-1]].islower())):
            run.pop()
        if (
            kind == "venue"
            and run
            and written[run[-1]].islower()
            and max(sureness[index] for index in run) < _LOWER_CASE_VENUE
        ):
            continue
        if kind != "other" and run:
            spans.append(Span(words[run[0]].start, words[run[-1]].end, kind))
    return spans

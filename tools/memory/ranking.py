"""Scores every message for a query: by its words and meaning, the talk around it, its speaker and its date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from astra.memory.words import STOP_WORDS, terms_of
from astra.tools.local.encoder import embed
from astra.tools.memory.index import Column, Index
from astra.tools.memory.periods import Period, named_periods

WEIGHTS = {
    "words": 0.6,
    "words_nearby": 2.9,
    "words_in_conversation": 0.8,
    "every_word": 1.5,
    "kindred_words": 1.9,
    "meaning": 0.55,
    "answers_a_match": 0.1,
    "follows_up_a_match": 0.08,
    "best_in_conversation": 0.27,
    "named_speaker": 2.4,
    "first_named_speaker": 1.2,
    "names_the_person": 1.2,
    "named_period": 4.5,
    "tells_when_as_asked": 1.9,
    "tells_when": 0.4,
    "first_person": 0.15,
    "novelty": 0.25,
    "opens_conversation": 0.65,
    "ends_asking": -0.55,
}
"""docs/memory.md says how these were set."""

_NEARBY = {1: 0.8, 2: 0.6, -1: 0.5, -2: 0.4}
"""What a word is worth to a message when it was said so many messages earlier."""
_ASKS_WHEN = re.compile(r"\W*(?:when|how long|(?:in )?(?:what|which) (?:year|month|day|date))\b", re.IGNORECASE)
MOST_TERMS = 24
LEAST_COSINE = 0.15
DAY_SECONDS = 86400


@dataclass(frozen=True)
class Query:
    text: str
    """Without names and dates: a name in the query would pull in every greeting that holds it."""
    speakers: list[int]
    names: list[str]
    periods: list[Period]


def _parse(index: Index, text: str, zone: ZoneInfo) -> Query:
    seconds = index.traits["seconds"]
    first, last = (datetime.fromtimestamp(moment, zone).date() for moment in (seconds.min(), seconds.max()))
    periods, rest = named_periods(text, first, last)
    found: list[tuple[int, int, str]] = []
    for pattern, number in _name_patterns(index):
        if named := pattern.search(text):
            found.append((named.start(), number, named[1]))
            rest = pattern.sub("", rest)
    found.sort()
    rest = " ".join(rest.split()) if terms_of(rest) or periods else text
    return Query(rest, [number for _, number, _ in found], [name for _, _, name in found], periods)


def _name_patterns(index: Index) -> list[tuple[re.Pattern[str], int]]:
    patterns = []
    for name, number in index.speakers.items():
        if not (parts := name.split()):
            continue
        # "Will" is a name only with its capital, and not where a question starts.
        ordinary = parts[0].casefold() in STOP_WORDS
        forms = f"({re.escape(name)}|{re.escape(parts[0])})"
        pattern = rf"(?<!\w){'(?<!^)' if ordinary else ''}{forms}(?:['’]s)?(?!\w)"
        patterns.append((re.compile(pattern, 0 if ordinary else re.IGNORECASE), number))
    return patterns


class _Talk:
    """Looks along the rows without crossing from one conversation into the next."""

    def __init__(self, index: Index) -> None:
        self.number = index.traits["conversation"].astype(np.intp)
        self.starts = np.flatnonzero(index.traits["place"] == 0)
        self._same = {steps: np.roll(self.number, steps) == self.number for steps in _NEARBY}
        for steps, same in self._same.items():
            same[slice(steps) if steps > 0 else slice(steps, None)] = False

    def earlier(self, values: Column, steps: int) -> Column:
        return np.where(self._same[steps], np.roll(values, steps), 0.0)

    def totals(self, values: Column) -> Column:
        return np.add.reduceat(values, self.starts)


def _rarity(counts: Column) -> float:
    holders = np.count_nonzero(counts)
    return float(np.log(1 + (len(counts) - holders + 0.5) / (holders + 0.5)))


def _bm25(counts: Column, lengths: Column, by_length: float) -> Column:
    relative = lengths / (float(lengths.mean()) or 1)
    return _rarity(counts) * counts * 2.2 / (counts + 1.2 * (1 - by_length + by_length * relative))


def _scaled(values: Column) -> Column:
    return values / (float(values.max()) or 1)


def _standard(values: Column) -> Column:
    return (values - float(values.mean())) / (float(values.std()) or 1)


def _by_words(index: Index, talk: _Talk, terms: Sequence[str]) -> dict[str, Column]:
    lengths = index.traits["length"]
    own, nearby, kindred, held = np.zeros((4, len(lengths)))
    whole = np.zeros(len(talk.starts))
    for term in terms:
        counts, kin = index.counts([term]), index.counts(index.kin_of(term))
        kindred += _rarity(counts + kin) * ((kin > 0) & (counts == 0))
        has = (counts > 0).astype(np.float64)
        own += _bm25(counts, lengths, 0.4)
        whole += _bm25(talk.totals(counts), talk.totals(lengths), 0.75)
        nearby += _rarity(counts) * np.max([has, *(worth * talk.earlier(has, n) for n, worth in _NEARBY.items())], 0)
        held += has
    return {
        "words": _scaled(own),
        "words_nearby": _scaled(nearby),
        "words_in_conversation": _scaled(whole)[talk.number],
        "every_word": (held == (len(terms) or -1)).astype(np.float64),
        "kindred_words": kindred / (max(float(own.max()), float(kindred.max()) / 2) + 1),
    }


def _likeness(index: Index, text: str, words: Column) -> tuple[Column, Column]:
    """Each row's cosine, and its standard score. A row with no vector yet is judged by its words instead."""
    has = index.has_vector
    cosines = index.cosines(embed([text])[0]) if has.any() else np.zeros(len(has))
    scores = 3 * words
    if has.any():
        scores[has] = _standard(cosines[has])
    return cosines, scores


def _in_period(index: Index, periods: Sequence[Period], zone: ZoneInfo) -> Column:
    """People tell of a thing for days after it, and seldom long before."""
    seconds, fit = index.traits["seconds"], np.zeros(len(index.rows))
    for period in periods:
        start = datetime.combine(period.first, time(), zone).timestamp()
        end = datetime.combine(period.last + timedelta(days=1), time(), zone).timestamp()
        days_early, days_late = (start - seconds).clip(0) / DAY_SECONDS, (seconds - end).clip(0) / DAY_SECONDS
        fit = np.maximum(fit, np.exp(-days_early / 2 - days_late / 7))
    return fit


def evidence(index: Index, text: str, zone: ZoneInfo) -> tuple[dict[str, Column], Column]:
    """A column for each of WEIGHTS, and one that is 0 for rows which have nothing to do with the query."""
    query, talk, traits = _parse(index, text, zone), _Talk(index), index.traits
    signs = _by_words(index, talk, list(dict.fromkeys(terms_of(query.text)))[:MOST_TERMS])
    cosines, likeness = _likeness(index, query.text, signs["words"])
    match = 4 * signs["words"] + likeness
    named = np.isin(traits["speaker"], query.speakers).astype(np.float64)
    one_named, in_a_group = len(set(query.names)) == 1, len(index.speakers) > 3
    signs |= {
        "meaning": _standard(likeness + 0.5 * talk.earlier(likeness, 1) + 0.3 * talk.earlier(likeness, -1)).clip(max=8),
        "answers_a_match": talk.earlier(match * traits["asks"], 1),
        "follows_up_a_match": talk.earlier(match, 2),
        "best_in_conversation": np.maximum.reduceat(match, talk.starts)[talk.number],
        "named_speaker": named * (one_named or in_a_group),
        "first_named_speaker": np.isin(traits["speaker"], query.speakers[:1]) * float(not one_named),
        # Between two people a name is a greeting. In a group it is also how others tell of someone.
        "names_the_person": (index.counts(terms_of(" ".join(query.names))) > 0) * (1 - named) * in_a_group,
        "named_period": _in_period(index, query.periods, zone),
        "tells_when_as_asked": traits["tells_when"] * bool(_ASKS_WHEN.match(text)),
        "tells_when": traits["tells_when"],
        "first_person": np.log1p(traits["first_person"]),
        "novelty": _standard(np.log1p(traits["novelty"])).clip(max=3),
        "opens_conversation": (traits["place"] < 2).astype(np.float64),
        "ends_asking": traits["ends_asking"],
    }
    worded = signs["words_in_conversation"] + signs["kindred_words"]
    return signs, worded + named + (cosines >= LEAST_COSINE) + (signs["named_period"] > 0.1)


def rank(index: Index, text: str, zone: ZoneInfo, most: int) -> list[int]:
    """The best rows, best first. Of equals, the later comes first."""
    if not index.rows:
        return []
    signs, related = evidence(index, text, zone)
    related[index.outdated] = 0
    rows = np.flatnonzero(related)
    scores = np.sum([weight * signs[name] for name, weight in WEIGHTS.items()], axis=0)[rows].round(4)
    if len(rows) > most:
        best = scores >= np.partition(scores, -most)[-most]
        rows, scores = rows[best], scores[best]
    return [int(row) for row in rows[np.lexsort((rows, scores))[::-1][:most]]]

"""What the network made of one message, and the values that its spans hold."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from difflib import get_close_matches

from astra.links import find_links, name_from_link
from astra.plans import Fields, Plan
from astra.tools.local.reader.counts import count_in
from astra.tools.local.reader.cues import words_of
from astra.tools.local.reader.labels import Span
from astra.tools.local.reader.tokens import tokenize
from astra.when import When, resolve_when, when_spans

POSSIBLE = 0.25
LIKELY = 0.45
SURE = 0.7
"""Asked of whatever takes something away from everyone, or comes out of the blue."""

_AS_CLEAR = 0.2
_CAPITALISED = re.compile(r"\b[A-Z][a-zà-ÿ][\w'’]*(?: (?:& )?[A-Z][a-zà-ÿ][\w'’]*)+")
_NAME_AND_TAIL = re.compile(r"[A-Z]\S* (?:\S+ )*[A-Z]\S*(?=(?: [a-z]+)+$)")
"""Whoever writes a name with capitals does not end it without one."""
_MORNING = time(10)
_SOON = timedelta(hours=4)
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "today", "tonight", "tomorrow")
_PATTERN_OF = {"d": "day", "xd": "day", "t": "time", "xt": "time", "s": "shift"}


@dataclass(frozen=True)
class Line:
    text: str
    odds: Mapping[str, float]
    """For each of OUTPUTS. A message may have several acts, so they need not add up to one."""
    spans: tuple[Span, ...]

    def chance(self, *acts: str) -> float:
        return min(1, sum(self.odds[act] for act in acts))

    def does(self, *acts: str) -> bool:
        """Whether it likely has one of these acts."""
        return self.chance(*acts) > LIKELY

    def named(self, *kinds: str, least: float = 0) -> list[str]:
        found = dict.fromkeys(self._whole(span) for span in self.spans if span.kind in kinds and span.odds >= least)
        return [words for start, end in found if (words := self.text[start:end].strip(" ,.?!:;-"))]

    def clearest(self, kind: str) -> list[str]:
        """Without those that the network is much less sure of than the best."""
        return self.named(kind, least=self.clarity(kind) - _AS_CLEAR)

    def clarity(self, *kinds: str) -> float:
        return max((span.odds for span in self.spans if span.kind in kinds), default=0)

    def _whole(self, span: Span) -> tuple[int, int]:
        """A tag on the "7" of "half 7" stands for all of it, and one on "Crab House" for "Ah Huat Crab House"."""
        patterns = tokenize(self.text).patterns
        parts = [(each.start, each.end) for each in patterns if each.kind == _PATTERN_OF.get(span.kind)]
        if span.kind == "v" and not self.text[span.start : span.end].islower():
            text = self.text
            for other in {*self.spans, *patterns} - {span}:
                if other.end <= span.start or span.end <= other.start:
                    text = text[: other.start] + "," * (other.end - other.start) + text[other.end :]
            # A sentence's first word has its capital anyway.
            parts += [
                (match.start() if re.search(r"[\w,] $", text[: match.start()]) else span.start, match.end())
                for match in _CAPITALISED.finditer(text)
                if match.start() < span.end and span.start < match.end()
            ]
        parts = [(start, end) for start, end in parts if start < span.end and span.start < end]
        return min(start for start, _ in (span[:2], *parts)), max(end for _, end in (span[:2], *parts))

    def resolve(self, words: str, now: datetime, plan: Plan | None) -> When:
        # The rest of the message may say whether "8" is breakfast or dinner.
        activity = f"{(plan and plan.activity) or ''} {self.text}"
        day, at = (plan.day, plan.at) if plan else (None, _MORNING if self.chance("morning") > SURE else None)
        return resolve_when(words, now, activity=activity, day=day, at=at)

    def when(self, now: datetime, plan: Plan | None) -> When:
        days = [_respelled(words) if not when_spans(words) else words for words in self.clearest("d")]
        return self.resolve(
            " ".join([*days, *(f"at {each}" for each in self.clearest("t")), *self.named("s")]), now, plan
        )

    def fields(self, now: datetime, plan: Plan | None = None) -> Fields:
        """The values that the line gives, read as a new plan or as talk about `plan`."""
        when = self.when(now, plan)
        # In "forget A, let's go to B" the venue that is meant is the one that the plan lacks.
        venues = [match[0] if (match := _NAME_AND_TAIL.match(name)) else name for name in self.clearest("v")]
        venues.sort(key=lambda name: (bool(plan and same_place(name, plan.venue)), name.islower()))
        return Fields(
            activity=next((name.lower() for name in self.named("a")), None),
            venue=next(iter(venues), None),
            url=next(iter(find_links(self.text)), None),
            day=when.day,
            at=when.at,
            party=self.count("n"),
        )

    def ruled_out(self, now: datetime, plan: Plan) -> list[Fields]:
        found = [Fields(venue=name) for name in self.named("xv")]
        found += [Fields(day=self.resolve(words, now, plan).day) for words in self.named("xd")]
        found += [Fields(at=self.resolve(f"at {words}", now, plan).at) for words in self.named("xt")]
        return [each for each in found if each.given]

    def count(self, kind: str) -> int | None:
        return next(filter(None, map(count_in, reversed(self.named(kind)))), None)


def _respelled(words: str) -> str:
    """A day that the network has found and the patterns cannot read is mostly a slip, such as "thrusday"."""
    return " ".join(next(iter(get_close_matches(word, _DAYS, 1, 0.75)), word) for word in words.lower().split())


def same_place(one: str | None, other: str | None) -> bool:
    """People shorten names: "lotus" is "The Lotus Garden", and "marcos" is "Marco Pizzeria"."""
    first, second = ({word.removesuffix("s") for word in words_of(name or "")} for name in (one, other))
    return bool(first and second) and (first <= second or second <= first)


def unnamed(plan: Plan) -> bool:
    return plan.venue is None or bool(plan.url and plan.venue == name_from_link(plan.url))


def held(plan: Plan) -> Fields:
    return Fields(venue=None if unnamed(plan) else plan.venue, day=plan.day, at=plan.at)


def compare(said: Fields, other: Fields) -> tuple[set[str], set[str]]:
    """Of the venue, day and time that both give, those that are the same and those that are not."""
    shared = said.given & other.given & {"venue", "day", "at"}
    same = {
        name
        for name in shared
        if (same_place(said.venue, other.venue) if name == "venue" else getattr(said, name) == getattr(other, name))
    }
    return same, shared - same


def today_if_soon(fields: Fields, line: Line, now: datetime) -> Fields:
    """ "Pho at 12:30?", asked at noon, is for today."""
    if fields.at is None or fields.day or line.named("d"):
        return fields
    soon = timedelta(0) < datetime.combine(now.date(), fields.at, now.tzinfo) - now <= _SOON
    return fields.model_copy(update={"day": now.date()}) if soon else fields


def only(fields: Fields, names: set[str]) -> Fields:
    return Fields(**fields.model_dump(include=names))


def differences(said: Fields, plan: Plan) -> Fields:
    """What the line gives that the plan does not already have."""
    venue = None if same_place(said.venue, held(plan).venue) else said.venue
    return Fields(
        activity=said.activity if plan.activity is None else None,
        venue=venue,
        url=said.url if venue or said.url != plan.url else None,
        day=said.day if said.day != plan.day else None,
        at=said.at if said.at != plan.at else None,
        party=said.party,
    )

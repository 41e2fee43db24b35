"""One line of chat, as the model reads it by itself."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from astra.links import find_links, link_spans, name_from_link
from astra.plans import Fields, Plan
from astra.tools.local.reader.acts import IDLE, LIKELY, blank, likeliest, line_features, outline
from astra.tools.local.reader.context import Context
from astra.tools.local.reader.counts import booking_reference, only_number, stated_party
from astra.tools.local.reader.heads import load_head
from astra.tools.local.reader.tagger import Span, tag
from astra.when import When, resolve_when, when_spans

LONGEST_LINE = 1000
MOST_CLAUSES = 4
_CLAUSE_END = re.compile(r",?\s+but\s+|[,;]\s+|(?<=[.!?])\s+|\n+")


@dataclass(frozen=True)
class Line:
    text: str
    tags: list[Span]
    odds: Mapping[str, float]
    act: str
    confidence: float
    asides: list[Span]
    """Clauses whose days and times are beside the point, as in "I fly on Saturday, so dinner Friday?"."""

    def chance(self, *acts: str) -> float:
        return sum(self.odds[act] for act in acts)

    def named(self, kind: str) -> list[str]:
        return [self.text[span.start : span.end] for span in self.tags if span.kind == kind]

    @property
    def brief(self) -> bool:
        """In a long line a stray name or day proves little."""
        return len(re.findall(r"[\w'’]+", self.without_values)) <= 10

    @property
    def without_names(self) -> str:
        return blank(self.text, [span for span in self.tags if span.kind in ("venue", "person")])

    @property
    def without_values(self) -> str:
        """The text in which any number that is left counts something."""
        text = self.without_names
        return blank(text, [Span(*span) for span in (*link_spans(text), *when_spans(text))])

    def when(self, now: datetime, plan: Plan | None) -> When:
        text = blank(self.without_names, self.asides)
        if plan is None:
            return resolve_when(text, now)
        return resolve_when(text, now, activity=plan.activity, day=plan.day, at=plan.at)

    def fields(self, now: datetime, plan: Plan | None = None) -> Fields:
        """The values that the line gives, read as a new plan or as talk about `plan`."""
        when, party = self.when(now, plan), stated_party(self.without_values)
        at = when.at
        if party is None and self.act == "count" and (party := only_number(self.without_names)):
            at = None
        # In "forget A, let's go to B" the venue that is meant is the one that the plan lacks.
        venues = sorted(
            self.named("venue"), key=lambda name: (bool(plan and same_place(name, plan.venue)), name.islower())
        )
        venues = [name for name in venues if name != booking_reference(self.text)]
        choosing = len(venues) > 1 and re.search(r"\bor\b", self.text, re.IGNORECASE)
        return Fields(
            activity=next((name.lower() for name in self.named("activity")), None),
            venue=venues[0] if venues and not choosing else None,
            url=next(iter(find_links(self.text)), None),
            day=when.day,
            at=at,
            party=party,
        )


def same_place(one: str | None, other: str | None) -> bool:
    """People shorten names: "lotus" is "The Lotus Garden"."""
    first, second = (
        set(re.findall(r"\w+", re.sub("['’]", "", (name or "").casefold()))) - {"the", "and"} for name in (one, other)
    )
    return bool(first and second) and (first <= second or second <= first)


def unnamed(plan: Plan) -> bool:
    return plan.venue is None or bool(plan.url and plan.venue == name_from_link(plan.url))


def _clauses(text: str) -> list[Span]:
    """Nothing for a line that is one clause, or a speech."""
    cuts = [0, *(edge for match in _CLAUSE_END.finditer(text) for edge in match.span()), len(text)]
    spans = [Span(start, end, "clause") for start, end in zip(cuts[::2], cuts[1::2], strict=True) if start < end]
    return spans if 1 < len(spans) <= MOST_CLAUSES else []


@lru_cache(maxsize=1024)
def _read_line(text: str, members: tuple[str, ...], places: tuple[str, ...]) -> Line:
    tags = tag(text, load_head("tagger"), members, places)
    odds = load_head("acts").predict(line_features(outline(text, tags)))
    kinds = [kind for _, _, kind in when_spans(text)]
    repeated = {kind for kind in kinds if kinds.count(kind) > 1}
    asides = []
    for span in _clauses(text) if repeated else []:
        clause = text[span.start : span.end]
        inside = [kind for _, _, kind in when_spans(clause)]
        spare = inside and all(inside.count(kind) < kinds.count(kind) for kind in inside)
        if spare and _read_line(clause, members, places).chance(*IDLE, "leave") > LIKELY:
            asides.append(span)
            kinds = list((Counter(kinds) - Counter(inside)).elements())
    return Line(text, tags, odds, *likeliest(odds), asides)


def read_line(text: str, context: Context) -> Line:
    places = sorted(plan.venue for plan in context.plans if plan.venue and plan.carded and not unnamed(plan))
    return _read_line(text[:LONGEST_LINE], tuple(context.members.values()), tuple(places))


def read_clauses(line: Line, context: Context) -> list[Line]:
    """A line may do two things, as in "I'm in, but can we do 8?"."""
    return [read_line(line.text[span.start : span.end], context) for span in _clauses(line.text)]

"""One line of chat, as the model reads it by itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from astra.links import find_links, link_spans, name_from_link
from astra.plans import Fields, Plan
from astra.tools.local.reader.acts import blank, likeliest, line_features, outline
from astra.tools.local.reader.context import Context
from astra.tools.local.reader.counts import only_number, stated_party
from astra.tools.local.reader.heads import load_head
from astra.tools.local.reader.tagger import Span, tag
from astra.when import When, resolve_when, when_spans

LONGEST_LINE = 1000
MOST_CLAUSES = 4
_CLAUSE_END = re.compile(r"(?<=[.!?,;])\s+|\n+|\s+but\s+")


@dataclass(frozen=True)
class Line:
    text: str
    tags: list[Span]
    odds: Mapping[str, float]
    act: str
    confidence: float

    def chance(self, *acts: str) -> float:
        return sum(self.odds[act] for act in acts)

    def named(self, kind: str) -> list[str]:
        return [self.text[span.start : span.end] for span in self.tags if span.kind == kind]

    @property
    def without_names(self) -> str:
        return blank(self.text, [span for span in self.tags if span.kind in ("venue", "person")])

    @property
    def without_values(self) -> str:
        """The text in which any number that is left counts something."""
        text = self.without_names
        return blank(text, [Span(*span) for span in (*link_spans(text), *when_spans(text))])

    def when(self, now: datetime, plan: Plan | None) -> When:
        if plan is None:
            return resolve_when(self.without_names, now)
        return resolve_when(self.without_names, now, activity=plan.activity, day=plan.day, at=plan.at)

    def fields(self, now: datetime, plan: Plan | None = None) -> Fields:
        """The values that the line gives, read as a new plan or as talk about `plan`."""
        when, party = self.when(now, plan), stated_party(self.without_values)
        at = when.at
        if party is None and self.act == "count" and (party := only_number(self.without_names)):
            at = None
        # In "forget A, let's go to B" the venue that is meant is the one that the plan lacks.
        venues = sorted(self.named("venue"), key=lambda name: bool(plan and same_place(name, plan.venue)))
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


@lru_cache(maxsize=1024)
def _read_line(text: str, members: tuple[str, ...], places: tuple[str, ...]) -> Line:
    tags = tag(text, load_head("tagger"), members, places)
    odds = load_head("acts").predict(line_features(outline(text, tags)))
    return Line(text, tags, odds, *likeliest(odds))


def read_line(text: str, context: Context) -> Line:
    places = sorted(plan.venue for plan in context.plans if plan.venue and plan.carded and not unnamed(plan))
    return _read_line(text[:LONGEST_LINE], tuple(context.members.values()), tuple(places))


def read_clauses(line: Line, context: Context) -> list[Line]:
    """A line may do two things, as in "I'm in, but can we do 8?"."""
    clauses = [clause.strip(" ,") for clause in _CLAUSE_END.split(line.text) if clause.strip(" ,")]
    return [read_line(clause, context) for clause in clauses] if 1 < len(clauses) <= MOST_CLAUSES else []

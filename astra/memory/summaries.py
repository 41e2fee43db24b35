"""Long-term memory: a dated summary of each conversation, rolled up into months and then years."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from astra.events import ASTRA
from astra.memory.log import Said
from astra.memory.shelf import Change
from astra.memory.words import clipped, terms_of

SUMMARY = "summary"
DIGEST_MARK = "s"
"""Starts the key by which search knows a line that a model wrote."""

LONGEST_LINE = 600
LINE_OVERHEAD = 40
"""What a line's date and speaker add to a prompt."""
HEAVY = 0.7
"""From this weight on, an event is kept word for word for as long as there is room."""
LIGHT = 0.15
"""Below this weight an event is chatter, which only the log keeps."""

Level = Literal["conversation", "month", "year"]
BUDGETS: dict[Level, int] = {"conversation": 1500, "month": 3000, "year": 5000}
"""In characters."""
_ROLL_UP: dict[Level, tuple[Level, str, timedelta]] = {
    "conversation": ("month", "%Y-%m", timedelta(days=30)),
    "month": ("year", "%Y", timedelta(days=365)),
}


class Line(BaseModel, frozen=True):
    """One remembered event, or a model's digest of several."""

    kind: Literal["message", "thought", "action", "result", "digest"]
    at: datetime
    text: str
    weight: float
    name: str = ""
    """Who said it, for a message."""
    sources: tuple[str, ...] = ()
    """The keys of the messages behind it."""

    @property
    def size(self) -> int:
        return len(self.text) + len(self.name) + LINE_OVERHEAD


class Summary(BaseModel):
    number: int
    level: Level
    since: datetime
    until: datetime
    lines: list[Line]

    @property
    def has_digest(self) -> bool:
        return any(line.kind == "digest" for line in self.lines)


def digests_of(summaries: Iterable[Summary]) -> list[Said]:
    """For search. A summary's other lines quote messages, which are found as themselves."""
    return [
        Said(f"{DIGEST_MARK}{one.number}.{place}", f"summary-{one.number}", line.at, ASTRA, "Summary", line.text)
        for one in summaries
        for place, line in enumerate(one.lines)
        if line.kind == "digest"
    ]


def size_of(lines: Iterable[Line]) -> int:
    return sum(line.size for line in lines)


def line_of(said: Said, *, mattered: bool = False) -> Line:
    """`mattered` says that it changed a plan or a document. Other talk weighs by how much it says."""
    if said.author == ASTRA:
        return Line(kind="result", at=said.at, text=clipped(said.text, LONGEST_LINE), weight=0.9, sources=(said.key,))
    substance = min(len(set(terms_of(said.text))), 20) / 40
    weight = 0.8 if mattered else 0.6 if said.to_astra else substance / 2 if said.forwarded else substance
    text = clipped(f"(forwarded) {said.text}" if said.forwarded else said.text, LONGEST_LINE)
    return Line(kind="message", at=said.at, name=said.name, text=text, weight=weight, sources=(said.key,))


def heaviest(lines: Sequence[Line], budget: int) -> list[Line]:
    """The lines that fit, in their order. The heavier go first, and of equals the newer."""
    kept = set()
    for index in sorted(range(len(lines)), key=lambda index: (lines[index].weight, index), reverse=True):
        if lines[index].size <= budget:
            budget -= lines[index].size
            kept.add(index)
    return [line for index, line in enumerate(lines) if index in kept]


def extract(lines: Sequence[Line], budget: int) -> list[Line]:
    """A summary made of the events themselves."""
    distinct = list({(line.name, line.text): line for line in lines}.values())
    return heaviest([line for line in distinct if line.weight >= LIGHT], budget)


def keep_summary(change: Change, level: Level, lines: Sequence[Line], since: datetime, until: datetime) -> None:
    if lines:
        summary = Summary(number=change.next_number(), level=level, since=since, until=until, lines=list(lines))
        change.set(SUMMARY, summary.number, summary)
        change.progress.digests += summary.has_digest


def drop_summary(change: Change, summary: Summary) -> None:
    change.remove(SUMMARY, summary.number)
    change.progress.digests += summary.has_digest


def due_to_roll_up(summaries: Sequence[Summary], now: datetime, zone: ZoneInfo) -> list[tuple[Level, list[Summary]]]:
    """Each month or year that is long past and still has finer summaries, with all that it has."""
    for finer, (coarser, pattern, age) in _ROLL_UP.items():
        open_from = (now - age).astimezone(zone).strftime(pattern)
        groups: dict[str, list[Summary]] = defaultdict(list)
        for summary in sorted(summaries, key=lambda summary: summary.since):
            period = summary.since.astimezone(zone).strftime(pattern)
            if summary.level in (finer, coarser) and period < open_from:
                groups[period].append(summary)
        if due := [(coarser, group) for group in groups.values() if any(one.level == finer for one in group)]:
            return due
    return []

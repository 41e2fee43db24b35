"""Short-term memory: a chat's recent events, whichever channel they came by."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from astra.memory.documents import Documents
from astra.memory.log import HEARD, Said, as_last_edited, read_log
from astra.memory.shelf import Shelf
from astra.memory.summaries import LONGEST_LINE, Line, heaviest, line_of, size_of
from astra.memory.words import clipped
from astra.turns import TurnRecord

RECENT = ("memory", "recent")

VERBATIM_BUDGET = 8000
CONDENSED_BUDGET = 3000
"""In characters."""
MOST_EVENTS = 1000
"""How many of each kind are read at once. A longer backlog is worked off in rounds."""
MOST_OF_ITS_OWN = 12
"""How many of Astra's latest thoughts and actions a prompt shows."""

_DONE = {
    "Propose": "started {}'s plan",
    "Change": "noted {}'s change or suggestion for a plan",
    "CallOff": "called a plan off on {}'s word",
    "ReportBooked": "noted that {} has booked",
    "SetAlarm": "set an alarm after {}'s message",
    "Stop": "stopped at {}'s request",
}
"""By the name of the intent. Replies and the like are left out, since the plan shows them."""


class Recent(BaseModel):
    until: str | None = None
    """The key of the last event that has been condensed or enshrined. Later ones are read from their own records."""
    condensed: list[Line] = []


@dataclass(frozen=True)
class ShortTerm:
    recent: Recent
    events: dict[str, list[Line]]
    """What each record since `recent.until` adds, by its key."""

    @property
    def verbatim(self) -> list[Line]:
        return [line for lines in self.events.values() for line in lines]

    @property
    def over_budget(self) -> bool:
        return size_of(self.verbatim) > VERBATIM_BUDGET

    def older_half(self) -> dict[str, list[Line]]:
        half, left = {}, min(size_of(self.verbatim) // 2, 2 * VERBATIM_BUDGET)
        for key, lines in self.events.items():
            if left <= 0:
                break
            half[key] = lines
            left -= size_of(lines)
        return half

    def within_budget(self, *, talk_before: datetime | None = None) -> list[Line]:
        """For a prompt, which stays bounded even while a condensation is overdue, and may show later talk itself."""
        own = [line for line in self.verbatim if line.kind in ("thought", "action")][-MOST_OF_ITS_OWN:]
        talk = [line for line in self.verbatim if line.kind in ("message", "result")]
        unshown = [line for line in talk if talk_before is None or line.at < talk_before]
        events = sorted([*unshown, *own], key=lambda line: line.at)
        return [*self.recent.condensed, *heaviest(events, VERBATIM_BUDGET)]


def _lines_of_turn(turn: TurnRecord, heard: dict[str, Said]) -> list[Line]:
    """A turn that did nothing is not worth remembering."""
    sources = tuple(heard[message].key for message in turn.messages if message in heard)
    lines = []
    if turn.tier == "model" and turn.why and turn.intents:
        lines.append(
            Line(kind="thought", at=turn.at, text=clipped(turn.why, LONGEST_LINE), weight=0.3, sources=sources)
        )
    named = (intent.rpartition(": ") for intent in turn.intents)
    done = (_DONE[name].format(heard[source].name) for source, _, name in named if name in _DONE and source in heard)
    if text := "; ".join(dict.fromkeys(done)):
        lines.append(Line(kind="action", at=turn.at, text=text, weight=0.1, sources=sources))
    return lines


async def load_recent(shelf: Shelf) -> Recent:
    return await shelf.get(*RECENT, Recent) or Recent()


async def load_short_term(shelf: Shelf) -> ShortTerm:
    recent = await load_recent(shelf)
    heard = await read_log(shelf, HEARD, after=recent.until, limit=MOST_EVENTS)
    turns = {key: turn async for key, turn in shelf.scan("turn", TurnRecord, after=recent.until, limit=MOST_EVENTS)}
    documents = (await Documents.load(shelf)).by_owner.values()
    cited = {key for document in documents for fact in document.facts for key in fact.sources}
    acted_on = {intent.rpartition(": ")[0] for turn in turns.values() for intent in turn.intents}

    by_id = {said.id: said for said in heard}
    events = {key: _lines_of_turn(turn, by_id) for key, turn in turns.items()}
    events.update((said.key, []) for said in heard)
    for said in as_last_edited(heard):
        events[said.key] = [line_of(said, mattered=said.key in cited or said.id in acted_on)]
    # Where one kind was cut short, the other must not run ahead of it.
    ends = [max(read) for read in ([said.key for said in heard], turns) if len(read) == MOST_EVENTS]
    return ShortTerm(recent, {key: events[key] for key in sorted(events) if not ends or key <= min(ends)})

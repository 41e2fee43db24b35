"""Reads and checks the labelled training chats. README.md describes their format."""

import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from astra.errors import BadInputError
from astra.tools.local.reader.labels import ACTS, NOT_PLANS, OF_ASTRA, SPAN_KINDS, Span

FOLDER = Path(__file__).with_name("chats")
FOREIGN = Path(__file__).with_name("foreign.txt")

_MESSAGE = re.compile(r"(?:\+(\d+)([mhd]) )?([^\s:>]+)(?:>([^\s:]+))?: (.+?)(?: \| ([a-z_ ]+?)(?: #(\d))?)?")
_SPAN = re.compile(r"\[(\w+):([^\[\]]+)\]")
_MINUTES = {"m": 1, "h": 60, "d": 1440}


@dataclass(frozen=True)
class Line:
    at: datetime
    author: str
    text: str
    acts: frozenset[str] = frozenset()
    spans: tuple[Span, ...] = ()
    reply_to: int | None = None
    plan: int | None = None
    """Counted from 1."""


@dataclass(frozen=True)
class Ending:
    status: str
    venue: str | None = None
    start: datetime | None = None
    party: int | None = None


@dataclass
class Chat:
    name: str
    start: datetime
    lines: list[Line] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)

    @property
    def proposals(self) -> list[int]:
        return [index for index, line in enumerate(self.lines) if "propose" in line.acts]


def _moment(words: str) -> datetime:
    moment = datetime.strptime(f"2027 {words}", "%Y %a %d %b %H:%M")
    if f"{moment:%a}".lower() != words[:3].lower():
        raise ValueError(f"{moment:%d %b} is a {moment:%A}")
    return moment


def unmark(marked: str) -> tuple[str, tuple[Span, ...]]:
    text, spans, done = "", [], 0
    for match in _SPAN.finditer(marked):
        if match[1] not in SPAN_KINDS:
            raise ValueError(f"no span is called {match[1]}")
        text += marked[done : match.start()]
        spans.append(Span(len(text), len(text) + len(match[2]), match[1]))
        text, done = text + match[2], match.end()
    text += marked[done:]
    if re.search(r"\[\w{1,2}:| \|( |$)", text):
        raise ValueError("a span or the acts are malformed")
    return text, tuple(spans)


def _target(chat: Chat, target: str) -> int:
    if target.startswith("#"):
        found = chat.proposals[int(target[1:]) - 1 :][:1]
    else:
        found = [index for index, line in enumerate(chat.lines) if line.author == target]
    if not found:
        raise ValueError(f"there is no {target} to reply to")
    return found[-1]


def _plan(chat: Chat, acts: frozenset[str], number: str | None) -> int | None:
    plans = len(chat.proposals) + ("propose" in acts)
    if "propose" in acts:
        if number and int(number) != plans:
            raise ValueError(f"this proposes plan {plans}")
        return plans
    if not acts - {*NOT_PLANS, *OF_ASTRA}:
        return None
    if not plans or int(number or 1) > plans:
        raise ValueError("that plan has not been proposed")
    if plans > 1 and not number:
        raise ValueError("say which plan, as in #1")
    return int(number or 1)


def read_line(chat: Chat, row: str) -> Line:
    if not (match := _MESSAGE.fullmatch(row)):
        raise ValueError("not a message")
    gap, unit, author, target, marked, named, number = match.groups()
    text, spans = unmark(marked)
    acts = frozenset((named or "").split())
    if unknown := acts - set(ACTS):
        raise ValueError(f"no act is called {min(unknown)}")
    if spans and not acts - set(NOT_PLANS):
        raise ValueError("spans need an act about a plan, if only `note`")
    at = (chat.lines[-1].at if chat.lines else chat.start) + timedelta(minutes=int(gap or 1) * _MINUTES[unit or "m"])
    return Line(at, author, text, acts, spans, _target(chat, target) if target else None, _plan(chat, acts, number))


def _ending(row: str) -> Ending:
    status, *rest = (part.strip() for part in row.split(";"))
    if status in ("none", "cancelled") and not rest:
        return Ending(status)
    if status not in ("open", "agreed") or len(rest) != 3:
        raise ValueError("expected `= agreed; Venue; fri 5 mar 19:00; 4`")
    venue, start, party = (None if part == "?" else part for part in rest)
    ending = Ending(status, venue, _moment(start) if start else None, int(party) if party else None)
    if (status == "agreed") != bool(venue and start and (ending.party or 0) > 1):
        raise ValueError("a plan is agreed exactly when it has a venue, a start and two people")
    return ending


def read_chats(path: Path, faults: list[str]) -> Iterator[Chat]:
    """The file's sound chats. What is wrong with the others is added to `faults`."""
    rows = [(number, row.strip()) for number, row in enumerate(path.read_text("utf-8").splitlines(), 1) if row.strip()]
    starts = [index for index, (_, row) in enumerate(rows) if row.startswith("#") or index == 0]
    for first, end in zip(starts, [*starts[1:], len(rows)], strict=False):
        number, header = rows[first]
        try:
            chat = Chat(f"{path.name}:{number}", _moment(header.lstrip("# ")))
            for number, row in rows[first + 1 : end]:  # noqa: B007 (a fault names the line)
                if row.startswith("="):
                    chat.endings.append(_ending(row[1:]))
                else:
                    chat.lines.append(read_line(chat, row))
            if not chat.endings or sum(each.status != "none" for each in chat.endings) != len(chat.proposals):
                raise ValueError(f"{len(chat.proposals)} plans need as many `=` lines, or `= none`")
        except ValueError as error:
            faults.append(f"{path.name}:{number}: {error}")
        else:
            yield chat


def _foreign_chats() -> Iterator[Chat]:
    start = _moment("mon 1 mar 18:00")
    for paragraph in FOREIGN.read_text("utf-8").split("\n\n"):
        rows = enumerate(paragraph.strip().split(" / "))
        lines = [
            Line(start + timedelta(minutes=index), ("Ana", "Leo", "Kai")[index % 3], text, frozenset({"foreign"}))
            for index, text in rows
        ]
        yield Chat(FOREIGN.name, start, lines, [Ending("none")])


def all_chats() -> list[Chat]:
    faults: list[str] = []
    chats = [chat for path in sorted(FOLDER.glob("*.txt")) for chat in read_chats(path, faults)]
    if faults:
        raise BadInputError(faults[0])
    return [*chats, *_foreign_chats()]


def is_held_back(chat: Chat) -> bool:
    """One chat in twelve calibrates the network's odds instead of training it."""
    return zlib.crc32(" ".join(line.text for line in chat.lines[:3]).encode()) % 12 == 0


def main() -> int:
    faults: list[str] = []
    paths = [Path(name) for name in sys.argv[1:]] or sorted(FOLDER.glob("*.txt"))
    chats = [chat for path in paths for chat in read_chats(path, faults)]
    lines = [line for chat in chats for line in chat.lines]
    acts = Counter(act for line in lines for act in line.acts)
    spans = Counter(span.kind for line in lines for span in line.spans)
    print(f"{len(chats)} chats, {len(lines)} messages, {sum(not line.acts for line in lines)} of them chatter")
    print("acts:", ", ".join(f"{act} {acts[act]}" for act in ACTS))
    print("spans:", ", ".join(f"{kind} {spans[kind]}" for kind in SPAN_KINDS))
    print(*faults, f"{len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())

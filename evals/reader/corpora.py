"""The files that the reader is scored on, each as chats of one form."""

import json
import zlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

from astra.errors import BadInputError
from astra.events import Message, Person

Row = dict[str, Any]
Kind = Literal["short", "long", "dialogues", "chatter"]

_SPEAKERS = ("Mia", "Tom", "Raj", "Ana")
_CHATTER_A_CHAT = 100
_CHATTER_GAP = timedelta(minutes=5)


@dataclass(frozen=True)
class Case:
    name: str
    zone: ZoneInfo
    messages: list[Message]
    plans: list[Row] = field(default_factory=list)
    about_plan: frozenset[str] = frozenset()
    """The ids of the messages that are labelled as being about a plan."""


def load_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def kept_out(row: Row) -> bool:
    """The third of each public set that training never sees, by a checksum, so that the file does not matter."""
    return zlib.crc32(str(row.get("id") or row["text"]).encode()) % 3 == 0


def _case(name: str, zone: str, rows: list[Row], plans: list[Row]) -> Case:
    messages = [
        Message(
            id=str(index),
            at=datetime.fromisoformat(row["at"]).replace(tzinfo=ZoneInfo(zone)),
            author=Person(id=row["from"].lower(), name=row["from"]),
            text=row["text"],
            reply_to=None if row.get("reply_to") is None else str(row["reply_to"]),
        )
        for index, row in enumerate(rows)
    ]
    about_plan = frozenset(str(index) for index, row in enumerate(rows) if row.get("plan"))
    return Case(name, ZoneInfo(zone), messages, [plan for plan in plans if plan["status"] != "none"], about_plan)


def _timed(said: list[tuple[str, str]], start: str, gap: timedelta) -> list[Row]:
    first = datetime.fromisoformat(start)
    return [{"at": str(first + index * gap), "from": who, "text": text} for index, (who, text) in enumerate(said)]


def _dialogue(row: Row) -> Case:
    said = [(_SPEAKERS[turn["by"] == "s"], turn["text"]) for turn in row["turns"]]
    final = row["final"]
    plan = {"status": "agreed", "venue": final["venue"], "start": f"{final['date']}T{final['time']}"}
    messages = _timed(said, f"{row['today']}T08:00", timedelta(minutes=1))
    return _case(row["id"], "UTC", messages, [plan | {"party_size": final["party"]}])


def _chatter(rows: list[Row]) -> list[Case]:
    """Strung into chats, so that the later wakes of a plan that was read into them count too."""
    said = [(_SPEAKERS[index % len(_SPEAKERS)], row["text"]) for index, row in enumerate(rows)]
    return [
        _case(f"lines {at + 1}+", "UTC", _timed(said[at : at + _CHATTER_A_CHAT], "2027-03-01T09:00", _CHATTER_GAP), [])
        for at in range(0, len(said), _CHATTER_A_CHAT)
    ]


def load_cases(path: Path, *, every_row: bool) -> tuple[Kind, list[Case]]:
    """The file's kind is told from its keys. Of a public set only the kept-out rows count, unless `every_row`."""
    try:
        rows = load_rows(path)
        if "messages" in rows[0]:
            cases = [
                _case(row["id"], row["tz"], row["messages"], row["plans"] if "plans" in row else [row["expect"]])
                for row in rows
            ]
            return "long" if "plans" in rows[0] else "short", cases
        chosen = [row for row in rows if every_row or kept_out(row)]
        if "turns" in rows[0]:
            return "dialogues", [_dialogue(row) for row in chosen if row["whole"] and row["final"]]
        return "chatter", _chatter(chosen)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BadInputError(
            f"{path} is not in a form that evals/reader/README.md gives ({type(error).__name__}: {error})."
        ) from None

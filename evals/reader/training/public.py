"""Public data sets as labelled chats. ../README.md credits them and gives their form."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random

from astra.evals.reader.corpora import Row
from astra.evals.reader.labelled import Chat, Line
from astra.tools.local.reader.labels import Span
from astra.when.words import NUMBER, number

_KINDS = {"venue": "v", "date": "d", "time": "t"}
_START = datetime(2027, 3, 1, 9)
_ASKED_OF_ASTRA = {
    "reminder_update": "remind",
    "cancel": "stop",
    **dict.fromkeys(("fun_fact", "restaurant_suggestion", "weather", "tell_joke", "recipe", "traffic"), "question"),
    **dict.fromkeys(("what_song", "oos"), "question"),
    **dict.fromkeys(("thank_you", "goodbye"), ""),
}


def _spans(turn: Row) -> tuple[Span, ...]:
    spans = [Span(start, end, _KINDS[kind]) for kind, start, end in turn.get("spans", []) if kind in _KINDS]
    if party := turn.get("says", {}).get("party"):
        counts = [
            Span(*match.span(), "n")
            for match in re.finditer(rf"\b{NUMBER}\b", turn["text"], re.IGNORECASE)
            if number(match[0]) == int(party) and not any(span.start <= match.start() < span.end for span in spans)
        ]
        spans += counts[-1:]
    return tuple(sorted(spans))


def _acts(turn: Row, before: Row | None) -> set[str]:
    theirs, gives = set(turn["acts"]), bool(turn.get("says"))
    if before is None:
        return {"propose"}
    if "notify_success" in theirs:
        return {"booked"}
    if "offer" in theirs and gives:
        return {"suggest"}
    offered = "offer" in before["acts"]
    acts = {"set"} if gives else set()
    acts |= {"accept"} if "select" in theirs or ("affirm" in theirs and offered) else set()
    acts |= {"reject"} if offered and theirs & {"request_alts", "negate"} else set()
    acts |= {"book"} if theirs & {"affirm_intent"} else set()
    closing = theirs <= {"thank_you", "goodbye", "negate", "req_more"}
    return acts or ({"ask"} if theirs & {"request", "offer_intent"} else set() if closing else {"note"})


def from_dialogue(row: Row) -> Chat:
    """A reservation dialogue, as two people talking."""
    start, turns = datetime.fromisoformat(row["today"]).replace(hour=8), row["turns"]
    lines = [
        Line(
            start + timedelta(minutes=index),
            "Mia" if turn["by"] == "u" else "Tom",
            turn["text"],
            frozenset(_acts(turn, turns[index - 1] if index else None)),
            _spans(turn),
        )
        for index, turn in enumerate(turns)
    ]
    return Chat(row["id"], start, lines)


def _strung(said: list[tuple[str, str]], length: int, random: Random) -> Iterator[Chat]:
    random.shuffle(said)
    for first in range(0, len(said), length):
        gap = timedelta(minutes=random.choice((1, 5, 20, 90)))
        lines = [
            Line(_START + index * gap, random.choice(("Mia", "Tom", "Raj", "Ana")), text, frozenset(act.split()))
            for index, (text, act) in enumerate(said[first : first + length])
        ]
        yield Chat("strung", _START, lines)


def from_chatter(rows: list[Row], random: Random) -> Iterator[Chat]:
    return _strung([(row["text"], "") for row in rows], 12, random)


def from_requests(rows: list[Row], random: Random) -> Iterator[Chat]:
    said = [
        (random.choice(("astra {}", "Astra, {}?", "@astra {}?", "{} astra")).format(row["text"]), act)
        for row in rows
        if (act := _ASKED_OF_ASTRA.get(row["intent"])) is not None
    ]
    return _strung(said, 3, random)

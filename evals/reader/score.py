"""Scores the keyless tier through `astra replay`'s own path: `python -m astra.evals.reader.score --help`."""

import asyncio
import json
import re
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click

from astra.events import Message, Person
from astra.runners.replay import replay
from astra.settings import Settings

HERE = Path(__file__).parent
FIELDS = ("status", "venue", "start", "party_size")
SPEAKERS = ("Mia", "Tom", "Raj", "Ana")
Row = dict[str, Any]


def load_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def messages_of(chat: Row) -> list[Message]:
    return [
        Message(
            id=str(index),
            at=datetime.fromisoformat(row["at"]).replace(tzinfo=ZoneInfo(chat["tz"])),
            author=Person(id=row["from"].lower(), name=row["from"]),
            text=row["text"],
            reply_to=str(row["reply_to"]) if "reply_to" in row else None,
        )
        for index, row in enumerate(chat["messages"])
    ]


def _plain(value: object) -> str:
    return re.sub(r"^the |\W", "", str(value).casefold())


def right_fields(expected: Row, found: Row) -> list[str]:
    """Case, punctuation and a leading "the" do not count. A cancelled plan is labelled with its status alone."""
    if expected["status"] == "cancelled":
        return list(FIELDS) if found["status"] == "cancelled" else []
    return [name for name in FIELDS if _plain(expected[name]) == _plain(found[name])]


def score_chats(chats: list[Row], *, misses: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    for chat in chats:
        result = asyncio.run(replay(messages_of(chat), Settings(model="local", tz=ZoneInfo(chat["tz"]))))
        expected = [plan for plan in chat.get("plans") or [chat["expect"]] if plan["status"] != "none"]
        cards, whole = list(result.plans), 0
        for plan in expected:
            best = max(cards, key=lambda card: len(right_fields(plan, card)), default=None)
            right = right_fields(plan, best) if best else []
            cards = [card for card in cards if card is not best]
            tally.update(["plans", *right])
            whole += len(right) == len(FIELDS)
        chat_right = whole == len(expected) and not cards
        tally.update({"chats": 1, "chats right": int(chat_right), "plans right": whole, "extra cards": len(cards)})
        if not expected:
            tally.update({"chats without a plan": 1, "of those, carded": int(bool(cards))})
        if misses and not chat_right:
            click.echo(f"{chat['id']}\n  expected {expected}\n  found    {result.plans}")
    return tally


def score_chatter(path: Path) -> str:
    """The lines as chats of a hundred, five minutes apart, so that a false plan's later wakes count too."""
    start, people = datetime(2027, 3, 1, 9, tzinfo=UTC), [Person(id=name, name=name) for name in SPEAKERS]
    messages = [
        Message(
            id=str(n), at=start + timedelta(minutes=5 * (n % 100)), author=people[n % len(people)], text=row["text"]
        )
        for n, row in enumerate(load_rows(path))
    ]
    settings = Settings(model="local", tz=ZoneInfo("UTC"))
    results = [asyncio.run(replay(messages[at : at + 100], settings)) for at in range(0, len(messages), 100)]
    wakes, cards = sum(result.wakes for result in results), sum(len(result.plans) for result in results)
    return f"chatter: {len(messages)} messages, {100 * wakes / len(messages):.1f} wakes per 100, {cards} cards"


@click.command()
@click.option("--split", type=click.Choice(["tuning", "test"]), default="tuning", help="Odd or even chats.")
@click.option("--chatter", type=click.Path(exists=True, path_type=Path), help='Idle talk, a {"text": ...} a line.')
@click.option("--misses", is_flag=True, help="Print each chat that came out wrong.")
def main(split: str, chatter: Path | None, misses: bool) -> None:
    for name in ("group-chats-dev.jsonl", "long-chats-dev.jsonl"):
        chats = [chat for chat in load_rows(HERE / name) if int(chat["id"][-2:]) % 2 == (split == "tuning")]
        began = time.process_time()
        tally = score_chats(chats, misses=misses)
        cost = 1000 * (time.process_time() - began) / sum(len(chat["messages"]) for chat in chats)
        click.echo(f"{name}, {split}: {dict(tally)}; whole replay {cost:.0f} CPU ms a message")
    if chatter:
        click.echo(score_chatter(chatter))


if __name__ == "__main__":
    main()

"""Evidence recall on LoCoMo (Maharana et al., ACL 2024; CC BY-NC 4.0), which is given by path and never shipped."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count, takewhile
from pathlib import Path
from statistics import mean
from typing import Any
from zoneinfo import ZoneInfo

from astra.agents.memory_keeper.importing import learn_from_import
from astra.agents.services import open_services
from astra.errors import BadInputError
from astra.events import Message
from astra.memory.importing import store_messages
from astra.memory.shelf import Shelf
from astra.settings import Settings
from astra.transcripts import read_text
from astra.transcripts.typed import known_by_name

CATEGORIES = {1: "multi_hop", 2: "temporal", 3: "inference", 4: "single_hop"}


@dataclass(frozen=True)
class Conversation:
    messages: list[Message]
    questions: list[tuple[str, set[str], str]]
    """Each question, the ids of its evidence, and its category."""


def _sessions(conversation: Any) -> Iterator[tuple[datetime, Any]]:
    """As its authors publish it, or as a list of sessions with ISO dates."""
    for session in conversation.get("sessions", ()):
        yield datetime.fromisoformat(session["date"]), session["turns"]
    published = conversation.get("conversation", {})
    for name in takewhile(published.__contains__, (f"session_{number}" for number in count(1))):
        yield datetime.strptime(published[f"{name}_date_time"], "%I:%M %p on %d %B, %Y"), published[name]


def _conversation(raw: Any) -> Conversation:
    messages = [
        Message(
            id=turn["dia_id"],
            at=at.replace(tzinfo=UTC),
            author=known_by_name(turn["speaker"]),
            text=f"{turn['text']} {turn.get('caption') or turn.get('blip_caption', '')}".strip(),
        )
        for at, turns in _sessions(raw)
        for turn in turns
    ]
    questions = [
        (qa["question"], evidence, CATEGORIES[qa["category"]])
        for qa in raw["qa"]
        if qa["category"] in CATEGORIES and (evidence := set(re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))))
    ]
    return Conversation(messages, questions)


def read_locomo(path: Path) -> list[Conversation]:
    fault = BadInputError(f"{path} is not LoCoMo: give locomo10.json from github.com/snap-research/locomo.")
    try:
        data = json.loads(read_text(path))
        conversations = [_conversation(raw) for raw in (data if isinstance(data, list) else data["conversations"])]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise fault from None
    if not any(one.questions for one in conversations):
        raise fault
    return conversations


async def measure_recall(path: Path, settings: Settings) -> dict[str, object]:
    """Each conversation is imported as `astra memory import` would with no key."""
    shares: dict[str, list[float]] = defaultdict(list)
    async with open_services(settings, throwaway=True) as services:
        services.model, zone = None, ZoneInfo("UTC")
        for number, conversation in enumerate(read_locomo(path)):
            shelf = Shelf(services.store, str(number))
            await store_messages(shelf, conversation.messages)
            await learn_from_import(services, shelf, zone)
            for question, evidence, category in conversation.questions:
                found = {hit.said.id for hit in await services.searcher.search(shelf, question, zone)}
                for group in ("recall_at_10", category):
                    shares[group].append(len(found & evidence) / len(evidence))
    return {"questions": len(shares["recall_at_10"])} | {group: round(mean(each), 3) for group, each in shares.items()}

"""Evidence recall on LoCoMo (Maharana et al., ACL 2024; CC BY-NC 4.0), which is given by path and never shipped."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from zoneinfo import ZoneInfo

from astra.errors import BadInputError
from astra.events import Message
from astra.memory.importing import store_messages
from astra.memory.shelf import Shelf
from astra.store import open_store
from astra.tools.memory.embedding import embed_backlog
from astra.tools.memory.search import Searcher
from astra.transcripts import read_text
from astra.transcripts.typed import known_by_name

CATEGORIES = {1: "multi_hop", 2: "temporal", 3: "inference", 4: "single_hop"}


@dataclass(frozen=True)
class Conversation:
    messages: list[Message]
    questions: list[tuple[str, set[str], str]]
    """Each question, the ids of its evidence, and its category."""


def read_locomo(path: Path) -> list[Conversation]:
    try:
        return [
            Conversation(
                [
                    Message(
                        id=turn["dia_id"],
                        at=datetime.fromisoformat(session["date"]).replace(tzinfo=UTC),
                        author=known_by_name(turn["speaker"]),
                        text=f"{turn['text']} {turn.get('caption', '')}".strip(),
                    )
                    for session in conversation["sessions"]
                    for turn in session["turns"]
                ],
                [
                    (qa["question"], set(qa["evidence"]), CATEGORIES[qa["category"]])
                    for qa in conversation["qa"]
                    if qa["category"] in CATEGORIES and qa["evidence"]
                ],
            )
            for conversation in json.loads(read_text(path))["conversations"]
        ]
    except (ValueError, KeyError, TypeError):
        raise BadInputError(f"{path} is not LoCoMo in the shape that docs/memory.md gives.") from None


async def measure_recall(path: Path) -> dict[str, object]:
    shares: dict[str, list[float]] = defaultdict(list)
    async with open_store("sqlite://") as store:
        for number, conversation in enumerate(read_locomo(path)):
            shelf, searcher = Shelf(store, str(number)), Searcher()
            await store_messages(shelf, conversation.messages)
            await embed_backlog(shelf, None)
            for question, evidence, category in conversation.questions:
                found = {hit.said.id for hit in await searcher.search(shelf, question, ZoneInfo("UTC"))}
                for group in ("recall_at_10", category):
                    shares[group].append(len(found & evidence) / len(evidence))
    return {"questions": len(shares["recall_at_10"])} | {group: round(mean(each), 3) for group, each in shares.items()}

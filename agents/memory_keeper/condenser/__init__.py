"""Fits events into a budget: heavy ones word for word, and the rest as a model's digest or an extract."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from google.adk.models import BaseLlm
from pydantic import BaseModel

from astra.agents.judgment import read_prompt, typed_agent
from astra.agents.running import run_agent
from astra.agents.services import Services
from astra.memory.summaries import HEAVY, LIGHT, LONGEST_LINE, Line, extract, heaviest, size_of
from astra.memory.telling import headed, prompt_line
from astra.memory.words import clipped

SHOWN_BUDGET = 40_000
FEWEST_WORTH_A_DIGEST = 8
MOST_SOURCES = 12
_WEIGHTS = {1: 0.3, 2: 0.5, 3: 0.85}


class Point(BaseModel):
    text: str
    sources: list[int]
    importance: int


class Digest(BaseModel):
    points: list[Point]


def worth_a_model(lines: Sequence[Line], budget: int) -> bool:
    """Something came of the talk, or there is so much of substance that an extract would lose most of it."""
    mattered = len(lines) >= FEWEST_WORTH_A_DIGEST and any(line.weight >= HEAVY for line in lines)
    return mattered or size_of(line for line in lines if line.weight >= LIGHT) > 2 * budget


def _lines_of(digest: Digest, shown: Sequence[Line]) -> list[Line]:
    lines = []
    for point in digest.points:
        cited = [shown[number - 1] for number in point.sources if 0 < number <= len(shown)]
        if cited and (text := clipped(point.text, LONGEST_LINE)):
            sources = tuple(dict.fromkeys(key for line in cited for key in line.sources))[:MOST_SOURCES]
            at, weight = max(line.at for line in cited), _WEIGHTS[min(max(point.importance, 1), 3)]
            lines.append(Line(kind="digest", at=at, text=text, weight=weight, sources=sources))
    return lines


async def condense(
    lines: Sequence[Line], budget: int, services: Services, model: BaseLlm | None, zone: ZoneInfo
) -> list[Line]:
    """When the model fails or cites nothing, the extract stands in. Either way the log keeps every message."""
    if model is None or not worth_a_model(lines, budget):
        return extract(lines, budget)
    shown, digests = heaviest(lines, SHOWN_BUDGET), []
    events = [f"#{number} {prompt_line(line, zone)}" for number, line in enumerate(shown, start=1)]
    agent = typed_agent(
        name="condenser",
        description="Events, to a short cited digest.",
        model=model,
        prompt=read_prompt(__name__),
        output=Digest,
        question=lambda: headed({"Events": events, "Room": [f"About {budget // 14} words in all."]}),
        local=lambda: Digest(points=[]),
        accept=lambda digest: digests.extend(_lines_of(digest, shown)),
    )
    await run_agent(agent, services, "Condense.")
    if not digests:
        return extract(lines, budget)
    written = heaviest(digests, budget * 2 // 3)
    verbatim = heaviest([line for line in lines if line.weight >= HEAVY], budget - size_of(written))
    return sorted([*verbatim, *written], key=lambda line: line.at)

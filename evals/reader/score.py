"""`astra eval chats`: replays labelled chats by `astra replay`'s own path, and grades the cards that they end with."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from astra.evals.reader.corpora import Case, Kind, load_cases
from astra.evals.reader.grading import FIELDS, grade, right_fields
from astra.evals.reader.play import Player
from astra.evals.tiers import answered_by
from astra.events import Message
from astra.intents import Intent
from astra.runners.replay import replay
from astra.settings import Settings, load_settings
from astra.tools.local.reader import Context, read, warm_up, worth_reading
from astra.tools.local.reader.network import forget
from astra.turns import TurnRecord

HERE = Path(__file__).parent
TIMED_MESSAGES = 400

Scored = tuple[Counter[str], list[dict[str, object]]]
"""A chat's tally, and its cards."""


async def score(case: Case, settings: Settings) -> Scored:
    turns: list[TurnRecord] = []
    result = await replay(case.messages, settings.model_copy(update={"tz": case.zone}), turns)
    woken = {id for turn in turns if turn.woke for id in turn.messages}
    tally = grade(case.plans, result.plans)
    tally.update(f"{turn.tier} turns" for turn in turns)
    timed_right = len(case.plans) == len(result.plans) == 1 and {"start", "party_size"} <= set(
        right_fields(case.plans[0], result.plans[0])
    )
    tally.update(
        {
            "messages": len(case.messages),
            "wakes": result.wakes,
            "said": len(result.said),
            "start and party right": int(timed_right),
            "plans with marked messages": int(bool(case.plans and case.about_plan)),
            "plans that woke": int(bool(case.plans and woken & case.about_plan)),
            "marked messages": len(case.about_plan),
            "marked messages read": len(woken & case.about_plan),
            "model calls": result.model_calls,
            "prompt tokens": sum(turn.prompt_tokens for turn in turns),
            "model failures": sum(len(turn.model_failures) for turn in turns),
        }
    )
    return tally, result.plans


async def score_all(cases: list[Case], settings: Settings, jobs: int) -> list[Scored]:
    slots = asyncio.Semaphore(jobs)

    async def one(case: Case) -> Scored:
        async with slots:
            return await score(case, settings)

    return await asyncio.gather(*map(one, cases))


def local_milliseconds(cases: list[Case]) -> float:
    """CPU time for the gate and the reader together, with nothing cached."""
    spent: list[float] = []

    def timed(message: Message, context: Context) -> list[Intent]:
        began = time.process_time()
        intents = read(message, context) if worth_reading(message, context) else []
        spent.append(time.process_time() - began)
        return intents

    warm_up()
    forget()
    for case in cases:
        player = Player(case.messages[0].at, timed, case.zone)
        for message in case.messages[: TIMED_MESSAGES - len(spent)]:
            player.hear(message)
    return 1000 * sum(spent) / len(spent)


def figures(kind: Kind, tally: Counter[str]) -> Iterator[tuple[str, str]]:
    def share(part: str, whole: str) -> str:
        return f"{tally[part]} of {tally[whole]} ({tally[part] / max(1, tally[whole]):.0%})"

    if kind == "dialogues":
        yield "Start and party size right", share("start and party right", "plans")
    if kind in ("short", "long"):
        yield "Plans wholly right", share("plans right", "plans")
        yield "Each part right", ", ".join(f"{name} {tally[name]}" for name in FIELDS)
        yield "Right, or put right by taps alone", f"{share('mended by taps', 'plans')}, with {tally['taps']} taps"
    if tally["chats without a plan"] and kind != "chatter":
        yield "Chats with no plan that got a card", share("of those, carded", "chats without a plan")
    yield "Cards for no plan", str(tally["extra cards"])
    if tally["marked messages"]:
        yield "Plans that woke the coordinator", share("plans that woke", "plans with marked messages")
        yield "Messages about a plan that it read", share("marked messages read", "marked messages")
    yield "Wakes in 100 messages", f"{100 * tally['wakes'] / tally['messages']:.1f}"
    yield "Messages from Astra", str(tally["said"])
    yield "Turns", ", ".join(f"{tally[f'{tier} turns']} {tier}" for tier in ("asleep", "local", "model"))
    if tally["model calls"] or tally["model failures"]:
        each, count = ("plan", tally["plans"]) if tally["plans"] else ("100 messages", tally["messages"] / 100)
        cost = f"{tally['model calls'] / count:.1f} calls, {tally['prompt tokens'] / count:.0f} prompt tokens"
        yield f"Model cost per {each}", cost
        yield "Model failures", str(tally["model failures"])


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--split", type=click.Choice(["dev", "test"]), default="dev", help="The project's own chats, with no FILE."
)
@click.option("--every-row", is_flag=True, help="Of a public set, score the rows that training may have seen too.")
@click.option("--limit", type=click.IntRange(1), help="Score only the first chats of each file.")
@click.option("--jobs", type=click.IntRange(1), default=1, help="How many chats to replay at once, with a model.")
@click.option("--misses", is_flag=True, help="Print each chat that came out wrong.")
@click.option("--json", "as_json", is_flag=True, help="Print each file's counts as one JSON object.")
def main(
    files: tuple[Path, ...], split: str, every_row: bool, limit: int | None, jobs: int, misses: bool, as_json: bool
) -> None:
    """Replay labelled chats with whichever model is set, and grade the cards that they end with.

    Each FILE holds short chats, long chats, reservation dialogues or idle chatter, as evals/reader/README.md describes.
    """
    settings = load_settings()
    if not (paths := files or sorted(HERE.glob(f"*-chats-{split}.jsonl"))):
        raise click.UsageError(f"There are no {split} chats.")
    for path, (kind, cases) in [(path, load_cases(path, every_row=every_row)) for path in paths]:
        tally: Counter[str] = Counter()
        for case, (counts, cards) in zip(cases, asyncio.run(score_all(cases[:limit], settings, jobs)), strict=False):
            tally.update(counts)
            if misses and not counts["start and party right" if kind == "dialogues" else "chats right"]:
                click.echo(f"{case.name}\n  expected {case.plans}\n  found    {cards}", err=True)
        if not tally["messages"]:
            raise click.UsageError(f"{path} has no rows to score: try --every-row.")
        tier, speed = answered_by(settings), local_milliseconds(cases[:limit])
        if as_json:
            click.echo(json.dumps({"file": str(path), "kind": kind, "tier": tier, "local_ms": speed, **tally}))
            continue
        click.echo(f"{path.name}: {tally['chats']} chats, {tally['messages']} messages, tier: {tier}")
        for name, value in (*figures(kind, tally), ("Local tier, CPU ms a message", f"{speed:.1f}")):
            click.echo(f"  {name:<37}{value}")


if __name__ == "__main__":
    main()

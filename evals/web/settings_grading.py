"""Goals, and how a run is graded from an app's state before and after it."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from astra.evals.web.apps.app import Snapshot

SHORTLIST = 5
TARGET = 0.8


class Goal(BaseModel):
    """A line of an app's goal file. The goals are model-written, without sight of the agent's code."""

    model_config = ConfigDict(extra="forbid")

    id: str
    kind: Literal["plain", "vague", "absent"]  # absent: the app has no such setting
    text: str
    # Each entry is one acceptable outcome: snapshot keys, with patterns that their whole new values must match.
    want: list[dict[str, str]] = []
    # The right control: patterns to find in a choice's label and address. All patterns ignore case.
    label: str = ""
    url: str = ""


class Choice(BaseModel):
    label: str
    url: str | None = None


class Answer(BaseModel):
    """What `astra do --json` prints. The eval itself gives the statuses `timeout` and `no_answer`."""

    status: str
    choices: list[Choice] = []
    model_calls: int = 0


class Result(Answer):
    goal: str
    kind: str
    text: str
    seconds: float
    changes: dict[str, tuple[Any, Any]]
    carried_out: bool
    among_choices: bool
    wrong_change: bool
    false_done: bool
    log: str = ""  # the end of the command's standard error


def load_goals(path: Path) -> list[Goal]:
    return [Goal.model_validate_json(line) for line in path.read_text(encoding="utf-8").splitlines()]


def grade(goal: Goal, before: Snapshot, after: Snapshot, answer: Answer, seconds: float) -> Result:
    changes = {key: (before.get(key), after.get(key)) for key in before | after if before.get(key) != after.get(key)}
    met = [{key for key, pattern in want.items() if _matches(pattern, after.get(key))} for want in goal.want]
    reached = any(keys == want.keys() for keys, want in zip(met, goal.want, strict=True))
    wrong_change = bool(changes) and not any(changes.keys() <= keys for keys in met)
    return Result(
        **dict(answer),
        goal=goal.id,
        kind=goal.kind,
        text=goal.text,
        seconds=round(seconds, 1),
        changes=changes,
        carried_out=reached and bool(changes) and not wrong_change,
        among_choices=any(_is_right_control(goal, choice) for choice in answer.choices[:SHORTLIST]),
        wrong_change=wrong_change,
        false_done=answer.status == "done" and not reached,
    )


def _matches(pattern: str, value: object) -> bool:
    return bool(re.fullmatch(pattern, value if isinstance(value, str) else json.dumps(value), re.IGNORECASE))


def _is_right_control(goal: Goal, choice: Choice) -> bool:
    return bool(
        goal.want
        and re.search(goal.label, choice.label, re.IGNORECASE)
        and re.search(goal.url, choice.url or "", re.IGNORECASE)
    )


def summarise(results: Sequence[Result]) -> tuple[str, bool]:
    """The figures, and whether they meet the targets. An absent setting can count only against the agent."""
    real = [result for result in results if result.kind != "absent"]
    plain = [result.carried_out for result in real if result.kind == "plain"]
    vague = [result.carried_out for result in real if result.kind == "vague"]
    helped = [result.carried_out or result.among_choices for result in real]
    wrong, false = sum(result.wrong_change for result in results), sum(result.false_done for result in results)
    figures = (
        f"plain carried out {_share(plain)}; vague carried out {_share(vague)}; "
        f"carried out or among {SHORTLIST} choices {_share(helped)}; "
        f"wrong changes {wrong} and false dones {false} in {len(results)} goals, {len(results) - len(real)} absent"
    )
    return figures, not wrong and not false and all(sum(hits) >= TARGET * len(hits) for hits in (plain, helped))


def _share(hits: list[bool]) -> str:
    return f"{sum(hits)}/{len(hits)}" + (f" ({sum(hits) / len(hits):.0%})" if hits else "")

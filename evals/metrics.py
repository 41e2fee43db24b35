"""ADK metrics that grade what the venues hold and how much Astra spoke.

An eval case gives, as each invocation's expected response, an `Expected` in JSON.
"""

from collections.abc import Callable
from datetime import datetime

from google.adk.evaluation.eval_case import Invocation, InvocationEvents
from google.adk.evaluation.eval_metrics import EvalMetric, EvalStatus
from google.adk.evaluation.evaluator import EvaluationResult, PerInvocationResult
from google.genai import types
from pydantic import BaseModel

from astra.transcripts.printing import SPEAKER

LEDGER_AUTHOR = "venues"


class Held(BaseModel, frozen=True):
    venue: str
    start: datetime
    party: int


class Ledgers(BaseModel):
    held: list[Held]


class Expected(Ledgers):
    most_messages: int


def _text(content: types.Content | None) -> str:
    return "".join(part.text or "" for part in (content and content.parts) or [])


def _grade(
    actual: list[Invocation], expected: list[Invocation] | None, passes: Callable[[Invocation, Expected], bool]
) -> EvaluationResult:
    """A case passes only if every one of its invocations does."""
    results = []
    for happened, wanted in zip(actual, expected or [], strict=True):
        passed = passes(happened, Expected.model_validate_json(_text(wanted.final_response)))
        results.append(
            PerInvocationResult(
                actual_invocation=happened,
                expected_invocation=wanted,
                score=float(passed),
                eval_status=EvalStatus.PASSED if passed else EvalStatus.FAILED,
            )
        )
    passed = all(result.score for result in results)
    return EvaluationResult(
        overall_score=float(passed),
        overall_eval_status=EvalStatus.PASSED if passed else EvalStatus.FAILED,
        per_invocation_results=results,
    )


def ledger(
    metric: EvalMetric, actual: list[Invocation], expected: list[Invocation] | None, scenario: object = None
) -> EvaluationResult:
    """The venues hold exactly the expected bookings."""

    def passes(happened: Invocation, wanted: Expected) -> bool:
        steps = happened.intermediate_data
        events = steps.invocation_events if isinstance(steps, InvocationEvents) else []
        reports = [Ledgers.model_validate_json(_text(one.content)) for one in events if one.author == LEDGER_AUTHOR]
        return bool(reports) and sorted(reports[-1].held, key=repr) == sorted(wanted.held, key=repr)

    return _grade(actual, expected, passes)


def silence(
    metric: EvalMetric, actual: list[Invocation], expected: list[Invocation] | None, scenario: object = None
) -> EvaluationResult:
    """Astra sent the group no more new messages than expected. Edits are free."""

    def passes(happened: Invocation, wanted: Expected) -> bool:
        lines = _text(happened.final_response).splitlines()
        return sum(line.startswith(f"{SPEAKER}:") for line in lines) <= wanted.most_messages

    return _grade(actual, expected, passes)

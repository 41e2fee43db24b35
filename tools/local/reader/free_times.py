"""When the speaker can and cannot make it."""

from astra.intents import Available, Intent
from astra.plans import Plan
from astra.tools.local.reader.labels import Span
from astra.tools.local.reader.thread import Thread
from astra.when.windows import resolve_windows

_CAN = {"d": True, "t": True, "xd": False, "xt": False}


def _clauses(spans: list[Span]) -> list[list[Span]]:
    """Days with the times that follow them: "wed after 7, thu any time" is two clauses, and "wed or thu at 7" one."""
    clauses: list[list[Span]] = []
    for span in spans:
        last = clauses[-1] if clauses else []
        day_and_time = len({each.kind for each in last}) > 1
        if last and _CAN[last[0].kind] == _CAN[span.kind] and not (day_and_time and span.kind == last[0].kind):
            last.append(span)
        else:
            clauses.append([span])
    return clauses


def note(thread: Thread, plan: Plan) -> list[Intent]:
    text = thread.line.text
    windows = tuple(
        window
        for clause in _clauses([span for span in thread.line.spans if span.kind in _CAN])
        for window in resolve_windows(
            text[clause[0].start : clause[-1].end],
            thread.now,
            can=_CAN[clause[0].kind],
            activity=plan.activity,
            day=plan.day,
        )
    )
    return [Available(plan.id, windows)] if windows else []

"""The owner's answers, and what they are told. No model reads an answer, so none can approve a change."""

import re
from typing import Literal

from astra.agents.web_errand.setting.schemas import Finding

Asks = Literal["approval", "choice", "value"]
Reply = Literal["yes", "no", "undo"]

REPLIES: dict[Reply, str] = {
    "yes": r"y|yes|yep|yeah|ok|okay|sure|do it|go ahead|change it|go on",
    "no": r"n|no|nope|none|none of these|cancel|stop|leave it|never mind",
    "undo": r"undo|undo (it|that)|(put|change) it back|revert( it| that)?",
}
MOST_OPTIONS = 12


def read_reply(text: str) -> Reply | int | None:
    said = re.sub(r",? (please|thanks)$", "", text.strip(" \t\n.![]/").lower())
    if re.fullmatch(r"[0-9]{1,2}", said):
        return int(said)
    return next((reply for reply, pattern in REPLIES.items() if re.fullmatch(pattern, said)), None)


def awaited(finding: Finding | None) -> Asks | None:
    if not finding or not (finding.choices or finding.steps):
        return None
    if finding.status == "found":
        if finding.steps or finding.choices[0].value is not None:
            return "approval"
        return None if finding.choices[0].setting.kind == "manual" else "value"
    return "choice" if finding.status == "needs_person" else None


def describe(finding: Finding) -> str:
    lines = [finding.reason] if finding.reason else []
    lines += [f"{number}. {step}" for number, step in enumerate(finding.steps, 1)]
    if awaited(finding) == "choice":
        lines += [
            f"{n}. {choice}" + (f" [{choice.way}]" if choice.way else "") for n, choice in enumerate(finding.choices, 1)
        ]
    elif finding.status == "found":
        for choice in finding.choices:
            lines += [
                f"Found {choice}",
                f"The way there: {' → '.join(filter(None, [choice.setting.route.start, choice.way]))}",
            ]
            lines += ["That one is for you to do yourself."] if choice.setting.kind == "manual" else []
    return "\n".join(lines)


def question(finding: Finding) -> str:
    match awaited(finding):
        case "approval":
            return "Follow these steps?" if finding.steps else "Change it?"
        case "choice":
            return "Which one? Give its number, or say no."
        case "value":
            labels = [option.label for option in finding.choices[0].setting.options]
            listed = ", ".join(labels[:MOST_OPTIONS]) + (", …" if len(labels) > MOST_OPTIONS else "")
            return "What should it be?" + (f" ({listed})" if labels else "")
    return ""

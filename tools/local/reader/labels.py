"""What the reader can say of a message. evals/reader/README.md defines each label."""

from typing import NamedTuple

SHAPING = ("propose", "casual", "suggest", "options", "set", "open_venue", "open_day", "open_time")
ANSWERING = ("accept", "reject", "in", "out", "maybe", "avail", "more", "alone", "no_guests")
MANAGING = ("cancel", "doubt", "revive", "book", "booked", "weekly", "end_weekly", "ask", "note")
OF_PLANS = (*SHAPING, *ANSWERING, *MANAGING)
NOT_PLANS = ("private", "decoy")
OF_ASTRA = (
    "summary",
    "check",
    "stop",
    "quiet",
    "speak_up",
    "auto",
    "ask_first",
    "remind",
    "city",
    "why",
    "help",
    "question",
)
ACTS = (*OF_PLANS, *NOT_PLANS, *OF_ASTRA)

SPAN_KINDS = ("a", "v", "d", "t", "s", "n", "c", "p", "xp", "mp", "g", "xg", "xv", "xd", "xt")


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    odds: float = 1.0


OUTPUTS = (*ACTS, "about_plan", "foreign", "morning")
"""Beside the acts: whether it has any act about a plan, is not in English, and proposes something before noon."""
TAGS = ("", *(f"{edge}-{kind}" for kind in SPAN_KINDS for edge in ("first", "rest")))

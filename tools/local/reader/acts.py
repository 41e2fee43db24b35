"""What a line does in the talk: its dialogue act."""

import re
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from astra.links import link_spans
from astra.tools.local.reader.heads import Features, hashed, token_states
from astra.tools.local.reader.tagger import Span
from astra.when import when_spans

PROPOSING = ("propose", "propose_casual")
SHAPING = (*PROPOSING, "suggest", "change", "decide", "book", "count")
AGREEING = ("yes", "same", "join", "join_with", "join_other", "guest")
REFUSING = ("leave", "leave_with", "leave_other", "object", "keep")
HEDGING = ("maybe", "maybe_other")
ENDING = ("cancel", "ask_off")
IDLE = ("chatter", "question", "private")
_OF_ASTRA = ("stop", "summary", "auto", "ask_first", "quiet", "speak_up", "why", "city", "remind", "help")
_ALONE = ("ask", "check", "unavailable", "booked", *_OF_ASTRA)
_FAMILIES = (SHAPING, AGREEING, REFUSING, HEDGING, ENDING, IDLE, *((act,) for act in _ALONE))

LIKELY = 0.45
SURE = 0.7
"""Asked of whatever takes something away, or comes out of the blue."""

# One stand-in for each kind of value, so that the head learns the sentence and not the names in it.
_STAND_INS = {
    "venue": "Luigi's Bistro",
    "person": "Sam",
    "link": "URL",
    "day": "friday",
    "past": "yesterday",
    "time": "7pm",
}


def blank(text: str, spans: list[Span], filler: str = ",") -> str:
    """The text with these spans struck out, and everything else where it was."""
    for span in spans:
        text = text[: span.start] + filler.ljust(span.end - span.start) + text[span.end :]
    return text


def outline(text: str, tags: list[Span]) -> str:
    """The line with its names, days, times and links replaced by stand-ins."""
    names = [span for span in tags if span.kind in _STAND_INS]
    spans = names + [Span(start, end, "link") for start, end, _ in link_spans(text)]
    spans += [Span(*span) for span in when_spans(blank(text, names)) if span[2] in _STAND_INS]
    for span in sorted(spans, reverse=True):
        text = text[: span.start] + _STAND_INS[span.kind] + text[span.end :]
    # Whether Astra is addressed is the channel's to say: a reply or a private chat does not name it.
    text = re.sub(r"@?\bastra(?:_?\w*bot)?\b[,:]?", "", text.lower().replace("’", "'"))
    text = re.sub(r"(\D)\1{2,}", r"\1\1", text)
    return " ".join(text.split())


def line_features(line: str) -> Features:
    states, _ = token_states(line)
    mean = states.mean(axis=0)
    words = ["^", *re.findall(r"\w+|[^\w\s]", line.replace("'", "")), "$"]
    cues = [f"w {word}" for word in words] + [f"b {a} {b}" for a, b in pairwise(words)]
    cues += [padded[at : at + 4] for word in words if (padded := f"<{word}>") for at in range(len(padded) - 3)]
    buckets = hashed(cues)
    return Features(2 * mean / np.linalg.norm(mean), buckets, 2 / len(buckets) ** 0.5)


def likeliest(odds: Mapping[str, float]) -> tuple[str, float]:
    """The best act of the likeliest family, and that family's probability: near-synonyms must not split the vote."""
    family = max(_FAMILIES, key=lambda acts: sum(odds[act] for act in acts))
    return max(family, key=odds.__getitem__), sum(odds[act] for act in family)

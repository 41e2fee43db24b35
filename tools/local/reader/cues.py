"""What the network is told beside the words: how earlier messages relate to this one, and how the plans stand."""

import re
from bisect import bisect
from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from astra.events import ASTRA, Message
from astra.plans import Fields, Plan
from astra.posts import plan_of
from astra.tools.local.encoder import Vectors
from astra.tools.local.reader.context import Context, cited, first_name
from astra.tools.local.reader.tokens import LONGEST_LINE
from astra.when import resolve_when

WINDOW = 12
"""How many earlier messages the network sees."""
RELATIONS = WINDOW + 12
OF_MESSAGE = 2
"""The first cues of a standing describe the message, and hold whatever the plans are."""
STANDING = OF_MESSAGE + 31

_GAPS = (timedelta(minutes=12), timedelta(hours=1), timedelta(hours=6), timedelta(days=1))


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub("['’]", "", text.casefold()))) - {"the", "and", "at", "of", "a"}


def _one_of(index: int, size: int) -> list[bool]:
    return [index == place for place in range(size)]


def _age(gap: timedelta) -> list[bool]:
    return _one_of(bisect(_GAPS, gap), len(_GAPS) + 1)


def window(message: Message, recent: Sequence[Message]) -> list[Message]:
    """The earlier messages that the network sees, newest first. One that is replied to is always among them."""
    talk = [
        each
        for each in reversed(recent)
        if each.topic == message.topic and each.id != message.id
        if each.author.id != ASTRA or each.text.endswith("?")  # a card says nothing that the standing does not
    ]
    quoted = [each for each in talk[WINDOW:] if each.id == message.reply_to][:1]
    return talk[: WINDOW - len(quoted)] + quoted


def relations(message: Message, earlier: Sequence[Message]) -> Vectors:
    rows = np.zeros((WINDOW, RELATIONS), dtype=np.float32)
    said, speaker = words_of(message.text), message.author
    for distance, other in enumerate(earlier):
        rows[distance] = (
            *_one_of(distance, WINDOW),
            *_age(message.at - other.at),
            other.author.id == speaker.id,
            other.author.id == ASTRA,
            other.author.id == earlier[0].author.id,
            other.id == message.reply_to,
            other.to_astra,
            first_name(speaker.name) in words_of(other.text),
            first_name(other.author.name) in said,
        )
    return rows


def _of_latest(message: Message, context: Context, plan: Plan) -> list[bool]:
    speaker, reply = message.author.id, plan.replies.get(message.author.id)
    when = resolve_when(message.text[:LONGEST_LINE], context.time_of(message), day=plan.day, at=plan.at)
    waiting = plan.suggestion.fields if plan.suggestion else Fields()
    days, times = {each.day for each in context.plans}, {each.at for each in context.plans}
    return [
        *_age(message.at - plan.touched),
        *(bool(reply and reply.answer == answer) for answer in ("in", "maybe", "out")),
        bool(reply and reply.guests),
        speaker == plan.proposer,
        plan.venue is None,
        plan.day is None,
        plan.at is None,
        bool(plan.suggestion and plan.suggestion.by == speaker),
        bool(plan.suggestion and plan.suggestion.by != speaker),
        when.day is not None and when.day in days,
        when.day is not None and when.day not in days,
        when.at is not None and when.at in times,
        when.at is not None and when.at not in times,
        (when.day is not None and when.day == waiting.day) or (when.at is not None and when.at == waiting.at),
    ]


def standing(message: Message, context: Context) -> Vectors:
    plans, speaker, said = context.plans, message.author.id, words_of(message.text)
    cues = [message.to_astra, message.reply_to is not None, bool(context.called_off)]
    if plans:
        cues += [
            True,
            len(plans) > 1,
            any(plan.carded for plan in plans),
            any(speaker in plan.who("in") for plan in plans),
            any(speaker not in plan.replies for plan in plans),
            any(message.reply_to == (plan.proposal or "") or plan_of(message.reply_to) == plan.id for plan in plans),
            any(message.reply_to in cited(plan) for plan in plans),
            any(said & words_of(plan.venue or "") for plan in plans),
            any(said & words_of(plan.activity or "") for plan in plans),
            any(each.id in cited(plans[-1]) for each in window(message, context.recent)[:1]),
            *_of_latest(message, context, plans[-1]),
        ]
    return np.pad(np.array(cues, dtype=np.float32), (0, STANDING - len(cues)))

"""Labelled chats as the arrays that the network trains on."""

from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from astra.evals.reader.labelled import Chat
from astra.evals.reader.play import as_labelled, messages_of, play_labels
from astra.tools.local.encoder import Vectors
from astra.tools.local.reader import cues
from astra.tools.local.reader.context import first_name
from astra.tools.local.reader.labels import OUTPUTS
from astra.tools.local.reader.tokens import shapes, tags_of, tokenize

_PLAN_MISSED = 0.15
_PLAN_IMAGINED = 0.3
"""In use the standing comes from the network's own readings, so training must show it wrong at times."""
_SAID_TO_ASTRA = 0.05
"""Anything about a plan may come as a reply to its card, or in a private chat."""


@dataclass(frozen=True)
class Prepared:
    """What is the same however the chat is retold."""

    chat: Chat
    standing: Vectors
    relations: Vectors
    earlier: NDArray[np.int64]
    """For each message, the indexes of its window, filled up with -1."""


@dataclass(frozen=True)
class Example:
    ids: list[tuple[int, ...]]
    shapes: list[Vectors]
    tags: list[list[int]]
    acts: Vectors
    standing: Vectors
    relations: Vectors
    earlier: NDArray[np.int64]

    @property
    def size(self) -> int:
        return sum(map(len, self.ids))


def prepare(chat: Chat) -> Prepared:
    standing: list[Vectors] = []
    play_labels(chat, lambda thread: standing.append(cues.standing(thread.message, thread.context)))
    messages = messages_of(chat)
    windows = [cues.window(message, messages[:index]) for index, message in enumerate(messages)]
    return Prepared(
        chat,
        np.array(standing),
        np.array([cues.relations(message, window) for message, window in zip(messages, windows, strict=True)]),
        np.array([[int(each.id) for each in window] + [-1] * (cues.WINDOW - len(window)) for window in windows]),
    )


def _misled(prepared: Prepared, other: Prepared, random: Random) -> Vectors:
    standing, of_plans = prepared.standing.copy(), slice(cues.OF_MESSAGE, None)
    if random.random() < _PLAN_MISSED:
        standing[:, of_plans] = 0
    elif not standing[:, of_plans].any() and random.random() < _PLAN_IMAGINED:
        since = random.randrange(len(standing))
        standing[since:, of_plans] = other.standing[random.randrange(len(other.standing)), of_plans]
    for cue, line in zip(standing, prepared.chat.lines, strict=True):
        if line.plan and random.random() < _SAID_TO_ASTRA:
            cue[: cues.OF_MESSAGE] = (1, random.random() < 0.5)
    return standing


def example(prepared: Prepared, told: Chat, other: Prepared | None, random: Random) -> Example:
    """`told` is the chat as retold. With `other`, some of whose standing may be borrowed, the standing is noisy."""
    tokens = [tokenize(line.text) for line in told.lines]
    names = [{first_name(line.author) for line in told.lines[: index + 1]} for index in range(len(tokens))]
    acts = np.array([[as_labelled(line).odds[name] for name in OUTPUTS] for line in told.lines], dtype=np.float32)
    for index, ending in zip(told.proposals, told.endings, strict=False):
        acts[index, OUTPUTS.index("morning")] = bool(ending.start and ending.start.hour < 12)
    return Example(
        [each.ids for each in tokens],
        [shapes(each, known) for each, known in zip(tokens, names, strict=True)],
        [tags_of(each, line.spans) for each, line in zip(tokens, told.lines, strict=True)],
        acts,
        _misled(prepared, other, random) if other else prepared.standing,
        prepared.relations,
        prepared.earlier,
    )

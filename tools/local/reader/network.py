"""The trained network. MiniLM, tuned, reads each message alone; a small head then reads it in its context."""

import hashlib
import unicodedata
from dataclasses import replace
from datetime import timedelta
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from onnxruntime import InferenceSession

from astra.errors import AstraError
from astra.events import Message
from astra.tools.local.encoder import DIMENSIONS, REPOSITORY, Vectors, model_bytes, open_session, token_states
from astra.tools.local.reader import cues
from astra.tools.local.reader.context import Context, first_name
from astra.tools.local.reader.labels import OUTPUTS
from astra.tools.local.reader.lines import SURE, Line
from astra.tools.local.reader.tokens import shapes, spans_of, tokenize

WEIGHTS = files("astra.tools.local.reader") / "weights.npz"

_LATER = timedelta(hours=8)
_FEW_WORDS = 6


@cache
def load_network() -> tuple[InferenceSession, InferenceSession]:
    """The encoder and the head. The tuned encoder is shipped as what to add to each byte of the published one."""
    base = model_bytes()
    with WEIGHTS.open("rb") as file, np.load(file) as arrays:
        if hashlib.sha256(base).digest() != arrays["base_sha256"].tobytes():
            raise AstraError(
                f"The downloaded {REPOSITORY} is not the one that the reader was tuned from:"
                " delete it from the Hugging Face cache, then run `astra install`."
            )
        tuned = np.frombuffer(base, dtype=np.uint8) + arrays["patch"]
        return open_session(tuned.tobytes()), open_session(arrays["head"].tobytes())


@lru_cache(maxsize=512)
def _states(text: str) -> Vectors:
    return token_states(load_network()[0], tokenize(text).ids)


def forget() -> None:
    """Empty the caches, so that reading can be timed."""
    _states.cache_clear()
    tokenize.cache_clear()


def _in_other_script(text: str) -> bool:
    letters = [char for char in text if char.isalpha()]
    return 2 * sum(not unicodedata.name(char, "").startswith("LATIN") for char in letters) > max(len(letters), 3)


def _run(message: Message, context: Context) -> Line:
    tokens, earlier = tokenize(message.text), cues.window(message, context.recent)
    means = np.zeros((cues.WINDOW, DIMENSIONS), dtype=np.float32)
    for distance, other in enumerate(earlier):
        means[distance] = _states(other.text).mean(axis=0)
    inputs = {
        "states": _states(message.text),
        "shapes": shapes(tokens, {first_name(name) for name in context.members.values()}),
        "earlier": means,
        "relations": cues.relations(message, earlier),
        "standing": cues.standing(message, context),
    }
    acts, tags = load_network()[1].run(None, inputs)
    odds = dict(zip(OUTPUTS, acts.tolist(), strict=True))
    odds["foreign"] = max(odds["foreign"], _in_other_script(tokens.text))
    return Line(tokens.text, odds, spans_of(tokens, tags))


def judge(message: Message, context: Context) -> Line:
    line = _run(message, context)
    seated = any(message.author.id in plan.who("in") for plan in context.plans)
    if not seated or len(line.text.split()) > _FEW_WORDS:
        return line
    # Hardly anyone in the training chats takes back a yes within minutes, so "I'm out" is also read as if said later.
    later = _run(message.model_copy(update={"at": message.at + _LATER}), context)
    if act := next((act for act in ("cancel", "out") if later.chance(act) > max(SURE, line.chance(act))), None):
        odds = {name: max(line.odds[name], later.odds[name]) for name in (act, "about_plan")}
        return replace(line, odds={**line.odds, **odds}) if not line.does("reject", "accept", "in") else line
    return line

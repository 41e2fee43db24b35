"""What a message to Astra asks of its memory, as the local tier reads it."""

import re
from typing import Literal, cast

from astra.events import ALARM, Message
from astra.intents import AskMemory, Explain, Intent, MemoryRequest, Say, Summarise
from astra.tools.memory.heads import features_of, likeliest, load_head
from astra.tools.memory.statements import statements_in

Request = Literal["show", "forget_me", "forget_that", "forget_about", "wrong", "missed", "quieter", "louder", "recall"]

FEEDBACK = ("wrong", "missed", "quieter", "louder")

PLAUSIBLE = 0.3
LIKELY = 0.55
SURE = 0.8
CONFIRM_FORGETTING = "To erase all that I have of you, which cannot be undone, send: /forget me"

_ADDRESS = re.compile(r"(?<![\w./])@?astra\b[,:]?|^/\w+", re.IGNORECASE)


def without_address(text: str) -> str:
    return " ".join(_ADDRESS.sub("", text).split())


def request_chances(text: str) -> dict[str, float]:
    return load_head("request").predict(features_of(without_address(text)))


def request_in(text: str) -> Request | None:
    chances = request_chances(text)
    best = likeliest(chances)
    return cast(Request, best) if best != "none" and chances[best] >= LIKELY else None


def asks_to_be_forgotten(text: str) -> bool:
    """A second opinion for a model, since an erasure cannot be undone."""
    return request_chances(text)["forget_me"] >= PLAUSIBLE


def with_memory_requests(message: Message, intents: list[Intent]) -> list[Intent]:
    """The local reader's intents for a message, unless it is better read as a request of memory."""
    if not message.to_astra or message.forwarded or message.author.id == ALARM:
        return intents
    chances = request_chances(message.text)
    best = likeliest(chances)
    if best == "none" or chances[best] < (SURE if intents else LIKELY):
        told = not intents and statements_in(without_address(message.text))
        return [AskMemory("feedback")] if told else intents
    if best == "recall" and not all(isinstance(intent, Summarise | Explain) for intent in intents):
        return intents
    if best == "forget_me" and chances[best] < SURE:
        return [Say(CONFIRM_FORGETTING)]
    return [AskMemory("feedback" if best in FEEDBACK else cast(MemoryRequest, best))]

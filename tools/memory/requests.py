"""What a message to Astra asks of its memory, as the local tier reads it."""

import re
from typing import Literal, cast

from astra.events import ALARM, Message
from astra.intents import AskMemory, Explain, Help, Intent, MemoryRequest, Say, Summarise
from astra.memory.asks import CONFIRM_FORGETTING
from astra.memory.words import terms_of
from astra.tools.memory.heads import features_of, likeliest, load_head
from astra.tools.memory.statements import clauses_of, statements_in

Request = Literal["show", "forget_me", "forget_that", "forget_about", "wrong", "missed", "quieter", "louder", "recall"]

FEEDBACK = ("wrong", "missed", "quieter", "louder")

PLAUSIBLE = 0.3
LIKELY = 0.55
SURE = 0.8
HOW_TO_FORGET = "To erase a message of yours, which cannot be undone, reply to it with: /forget"

_ADDRESS = re.compile(r"(?<![\w./])@?astra\b[,:]?|^/\w+", re.IGNORECASE)
_TAUGHT = {
    "missed": r"(?:please )?(?:remember|you missed) (?:that )?(?:i|im|my)\b[^?]*$",
    "forget_me": r"(?:please )?forget me\W*$",
    "forget_that": r"(?:please )?forget that\W*$",
    "forget_about": r"(?:please )?forget what i said about ",
}
"""The forms that Astra itself tells people to use, which must work whatever follows them."""
_ERASING = re.compile(r"\b(?:forget|forgotten|erase|delete|wipe|purge|clear|memory|data)\b", re.IGNORECASE)
_OF_MEMORY = re.compile(r"\b(?:i|im|my|me|memory|erase|delete|remember)\b", re.IGNORECASE)
_WORDS_OF_ASKING = """forget delete erase remove remember unremember wipe clear scrub purge save keep please pls plz
thanks thank said say told tell mentioned wrote know learned got stored thing bit stuff everything anything ever
entirely completely permanently memory notes data info information details profile records messages last private want
like need hey hi ok okay actually btw oh oops sorry wait lol now abt one forgotten"""
_ASKING = frozenset(terms_of(_WORDS_OF_ASKING))


def without_address(text: str) -> str:
    return " ".join(_ADDRESS.sub("", text).split())


def request_chances(text: str) -> dict[str, float]:
    head, words = load_head("request"), without_address(text)
    if taught := next((request for request, form in _TAUGHT.items() if re.match(form, words, re.IGNORECASE)), None):
        return {label: float(label == taught) for label in head.labels}
    return head.predict(features_of(words))


def request_in(text: str) -> Request | None:
    chances = request_chances(text)
    best = likeliest(chances)
    return cast(Request, best) if best != "none" and chances[best] >= LIKELY else None


def matter_in(request: str) -> set[str]:
    """The terms of a request to forget that say what is to be forgotten. "Forget me" and "forget that" have none."""
    return set(terms_of(without_address(request))) - _ASKING


def asks_to_be_forgotten(text: str) -> bool:
    """An erasure cannot be undone, so the words must ask for it and for nothing else: not "forget me for Friday"."""
    return request_chances(text)["forget_me"] >= PLAUSIBLE and bool(_ERASING.search(text)) and not matter_in(text)


def doubt_about_erasing(request: MemoryRequest, text: str) -> str | None:
    """What to answer instead, if a model wants an erasure that the message does not clearly ask for."""
    if request == "forget_me":
        return None if asks_to_be_forgotten(text) else CONFIRM_FORGETTING
    if request in ("forget_that", "forget_about"):
        chances = request_chances(text)
        return None if chances["forget_that"] + chances["forget_about"] >= PLAUSIBLE else HOW_TO_FORGET
    return None


def with_memory_requests(message: Message, intents: list[Intent]) -> list[Intent]:
    """The local reader's intents for a message, unless it is better read as a request of memory."""
    if not message.to_astra or message.forwarded or message.author.id == ALARM:
        return intents
    chances = request_chances(message.text)
    best = likeliest(chances)
    only_asks = all(isinstance(intent, Summarise | Explain | Help) for intent in intents)
    if best == "none" or chances[best] < (LIKELY if only_asks else SURE):
        told = not intents and statements_in(without_address(message.text))
        return [AskMemory("feedback")] if told else intents
    if best == "recall" and not only_asks:
        return intents
    if best == "missed" and not only_asks:  # "remember I'm out on Friday"
        return [*intents, AskMemory("feedback")] if statements_in(without_address(message.text)) else intents
    if best == "forget_me" and not (chances[best] >= SURE and asks_to_be_forgotten(message.text)):
        return intents if not only_asks else [Say(CONFIRM_FORGETTING)]
    if best in ("forget_that", "forget_about") and matter_in(message.text):
        asking = next((clause for _, clause in clauses_of(message.text) if _ERASING.search(clause)), "")
        if best == "forget_that" and not matter_in(asking):
            return [AskMemory("forget_that")] if only_asks else intents
        # "Forget the pizza idea" drops an idea, and asks for no erasure.
        return [AskMemory("forget_about")] if _OF_MEMORY.search(asking or message.text) else intents
    return [AskMemory("feedback" if best in FEEDBACK else cast(MemoryRequest, best))]

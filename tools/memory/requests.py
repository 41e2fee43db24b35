"""What a message to Astra asks of its memory, as the local tier reads it."""

import re
from typing import Literal, cast

from astra.tools.memory.heads import features_of, likeliest, load_head

Request = Literal["show", "forget_me", "forget_that", "forget_about", "wrong", "missed", "quieter", "louder", "recall"]

LIKELY = 0.55

_ADDRESS = re.compile(r"(?<![\w./])@?astra\w*\b[,:]?", re.IGNORECASE)


def without_address(text: str) -> str:
    return " ".join(_ADDRESS.sub("", text).split())


def request_chances(text: str) -> dict[str, float]:
    return load_head("request").predict(features_of(without_address(text)))


def request_in(text: str) -> Request | None:
    chances = request_chances(text)
    best = likeliest(chances)
    return cast(Request, best) if best != "none" and chances[best] >= LIKELY else None

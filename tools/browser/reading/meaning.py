"""What a label or a sentence means: the kind whose examples it is closest to, by MiniLM."""

import re
from configparser import ConfigParser
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from astra.tools.local.encoder import Vectors, embed

Topic = Literal["field", "button", "checkbox", "option", "sentence"]
LEAST_LIKENESS: dict[Topic, float] = {"field": 0.55, "button": 0.55, "checkbox": 0.35, "option": 0.7, "sentence": 0.5}


def plain(text: str) -> str:
    """Words alone, in lower case. Names in markup, such as `partySize`, are split."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower().replace("’", "'")
    text = re.sub(r"\S+@\S+|\S*\d\S*|\((?:optional|required)\)", " ", text)
    return " ".join(re.findall(r"[^\W_]+(?:'[a-z]+)?", text)).replace("e mail", "email")


@cache
def _examples(topic: Topic) -> dict[str, str]:
    topics = ConfigParser()
    topics.read_string((files(__package__) / "examples.txt").read_text(encoding="utf-8"))
    return {plain(example): kind for kind, examples in topics[topic].items() for example in examples.split(",")}


@cache
def _vectors(topic: Topic) -> Vectors:
    return embed(list(_examples(topic)))


def warm_up() -> None:
    for topic in LEAST_LIKENESS:
        _vectors(topic)


@lru_cache(maxsize=4096)
def likeness(topic: Topic, text: str) -> tuple[str, float]:
    """The closest kind and its cosine; `other` when nothing is close."""
    examples, words = _examples(topic), plain(text)
    if not words:
        return "other", 0.0
    if words in examples:
        return examples[words], 1.0
    scores = _vectors(topic) @ embed([words])[0]
    best = float(scores.max())
    return list(examples.values())[int(scores.argmax())] if best >= LEAST_LIKENESS[topic] else "other", best


def meaning(topic: Topic, text: str) -> str:
    return likeness(topic, text)[0]

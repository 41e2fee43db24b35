"""Turns the model-written templates into labelled lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from astra.tools.local.encoder import load_encoder
from astra.tools.local.reader.acts import IDLE
from astra.tools.local.reader.tagger import Span

HERE = Path(__file__).parent
_FINER_ACTS = {"propose": "suggest", "agree": "yes", "decline": "leave", "plus_one": "guest"}
_TAGS = {"v": "venue", "w": "venue", "a": "activity", "o": "activity", "p": "person", "r": "guest"}
_CONTENT_WORDS = range(2400, 24000)
"""The encoder's vocabulary is in order of frequency; these ranks leave out the words that carry acts."""
_CHOICE = re.compile(r"\[([^\[\]]*)\]")


@dataclass(frozen=True)
class Line:
    text: str
    act: str
    spans: list[Span]


def _sections(name: str) -> Iterator[tuple[str, str]]:
    section = ""
    for line in (HERE / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("== "):
            section = line[3:]
        elif line and not line.startswith("# "):
            yield section, line


def load_templates() -> dict[str, str]:
    """Each template's act."""
    rows = map(json.loads, (HERE / "act-templates.jsonl").read_text(encoding="utf-8").splitlines())
    templates = {row["template"]: _FINER_ACTS.get(row["act"], row["act"]) for row in rows}
    return templates | {template: act for act, template in _sections("more-templates.txt")}


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.templates = load_templates()
        self.asides = [
            template for template, act in self.templates.items() if act == "chatter" and "{l}" not in template
        ]
        self.fillers: dict[str, list[str]] = {}
        for slot, values in _sections("fillers.txt"):
            self.fillers.setdefault(slot, []).extend(values.split(", "))
        vocabulary = sorted(load_encoder()[0].get_vocab().items())
        self.fillers["k"] = [
            word for word, rank in vocabulary if rank in _CONTENT_WORDS and re.fullmatch("[a-z]{3,}", word)
        ]
        self.fillers["K"] = [word.capitalize() for word in self.fillers["k"]]

    def _choose(self, template: str) -> str:
        return _CHOICE.sub(lambda match: self.random.choice(match[1].split("/")), template)

    def _value(self, slot: str) -> str:
        value = self._choose(self.random.choice(self.fillers[slot]))
        return re.sub(r"\{(\w+)\}", lambda match: self._value(match[1]), value)

    def _roughen(self, template: str, act: str) -> str:
        """People wrap what they mean in fillers and asides, and drop apostrophes."""
        chance = self.random.random
        if chance() < (0.3 if act in IDLE else 0.25) and act not in ("same", "stop"):
            aside = self._choose(self.random.choice(self.asides))
            joint = self.random.choice([". ", ", ", "! ", " "])
            template = template + joint + aside if chance() < 0.6 else aside + joint + template
        if chance() < 0.12:
            template = "{before}" + self.random.choice([" ", ", "]) + template
        if chance() < 0.15:
            template += " {after}"
        return template.replace("'", "") if chance() < 0.35 else template

    def write(self, template: str, act: str, *, plain: bool) -> Line:
        template = self._choose(template)
        template = " ".join((template if plain else self._roughen(template, act)).split())
        lower = self.random.random() < 0.3
        text, spans = "", []
        for index, part in enumerate(re.split(r"\{(\w+)\}", template)):
            value = self._value(part) if index % 2 else part
            if index % 2 and part in _TAGS:
                article = 2 if value.startswith("a ") else 0
                spans.append(Span(len(text) + article, len(text) + len(value), _TAGS[part]))
            text += value
        if lower:
            text = text.lower()
        elif self.random.random() < 0.4:
            text = re.sub(r"^\w|(?<=[.?!] )\w|\bi\b", lambda match: match[0].upper(), text)
        return Line(text, act, spans)

    def lines(self) -> list[Line]:
        """More lines from a template that has more ways to be said."""
        lines = []
        for template, act in self.templates.items():
            count = (7 + min(55, 3 * template.count("/"))) * (2 if "{k}" in template and act in IDLE else 1)
            lines += [self.write(template, act, plain=index % 3 == 0) for index in range(count)]
        return lines

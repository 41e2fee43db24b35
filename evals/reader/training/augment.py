"""Retells a chat with other names, places, times and typing, so that the network learns the talk and not its values."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from random import Random

from astra.evals.reader.labelled import Chat, Line
from astra.inbox import names_astra
from astra.tools.local.reader.labels import Span

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)(s|rs?|(?:s|nes|rs|ur)?day)?\b", re.IGNORECASE)
_SWAPPED = {"v": 0.65, "a": 0.15, "d": 0.15, "t": 0.35, "n": 0.3, "c": 0.3, "g": 0.25, "s": 0.2}
"""For each kind of span, how often a chat takes other chats' values for it."""
_ENDINGS = ("!", "!!", ".", " x", " lol", " haha", " 😂", " 🙏", " btw", " tbh", "...", " guys")


def _rewrite(line: Line, of_span: Callable[[str, str], str], of_rest: Callable[[str], str]) -> Line:
    text, spans, done = "", [], 0
    for span in line.spans:
        text += of_rest(line.text[done : span.start])
        words = of_span(span.kind, line.text[span.start : span.end])
        spans.append(Span(len(text), len(text) + len(words), span.kind))
        text, done = text + words, span.end
    return replace(line, text=text + of_rest(line.text[done:]), spans=tuple(spans))


def _cased_like(model: str, words: str) -> str:
    return words.lower() if model.islower() else words.upper() if model.isupper() and len(model) > 3 else words


class Reteller:
    def __init__(self, chats: Iterable[Chat], random: Random) -> None:
        self.random = random
        pools: dict[str, set[str]] = defaultdict(set)
        for line in (line for chat in chats for line in chat.lines):
            pools["name"].add(line.author)
            if not line.acts and len(line.text.split()) > 5 and not names_astra(line.text):
                pools["remark"].add(line.text)
            for span in line.spans:
                pools[span.kind].add(line.text[span.start : span.end])
        pools["name"].discard("Astra")
        self.pools = {kind: sorted(values) for kind, values in pools.items()}

    def retell(self, chat: Chat) -> Chat:
        random = self.random
        authors = sorted({line.author for line in chat.lines} - {"Astra"})
        names = dict(
            zip((name.lower() for name in authors), random.sample(self.pools["name"], len(authors)), strict=True)
        )
        any_name = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b", re.IGNORECASE)
        days_on = random.randrange(7)
        swapped = {kind for kind, share in _SWAPPED.items() if random.random() < share}
        values: dict[tuple[str, str], str] = {}

        def other_day(match: re.Match[str]) -> str:
            day = _WEEKDAYS[([day[:3] for day in _WEEKDAYS].index(match[1].lower()) + days_on) % 7]
            return _cased_like(match[0], (day if match[0].lower().endswith("day") else day[:3]).title())

        def rename(words: str) -> str:
            return any_name.sub(lambda match: _cased_like(match[0], names.get(match[0].lower(), match[0])), words)

        def of_span(kind: str, words: str) -> str:
            kind = kind.removeprefix("x")
            if kind in swapped:
                value = values.setdefault((kind, words.lower()), random.choice(self.pools[kind]))
                return _cased_like(words, value) if kind == "v" else value
            return _WEEKDAY.sub(other_day, words) if kind == "d" else rename(words)

        lines = [
            replace(_rewrite(line, of_span, rename), author=names.get(line.author.lower(), "Astra"))
            for line in chat.lines
        ]
        return replace(chat, lines=[self._retyped(self._with_remark(line)) for line in lines])

    def _with_remark(self, line: Line) -> Line:
        """Remarks from other chats take the place of chatter, and trail after answers."""
        remark, draw = self.random.choice(self.pools["remark"]), self.random.random()
        if not line.acts and draw < 0.12 and "?" not in line.text and not names_astra(line.text):
            return replace(line, text=remark)
        if line.acts & {"in", "out", "maybe", "set", "cancel"} and draw < 0.08:
            return replace(line, text=line.text + self.random.choice((". ", ", ", ". also ", "! ")) + remark)
        return line

    def _retyped(self, line: Line) -> Line:
        chance = self.random.random

        def everywhere(change: Callable[[str], str]) -> Line:
            return _rewrite(line, lambda _, words: change(words), change)

        if names_astra(line.text) and chance() < 0.3:  # in a private chat, or a reply, nobody names Astra
            line = everywhere(lambda words: re.sub(r"(?i)@?\bastra\b[,:]? ?", "", words))
        if chance() < 0.15:
            line = everywhere(str.lower)
        elif chance() < 0.2 and len(line.text[:1].upper()) == 1:
            line = replace(line, text=line.text[:1].upper() + line.text[1:])
        if chance() < 0.3:
            line = everywhere(lambda words: re.sub("['’]", "", words))
        elif chance() < 0.4:
            line = everywhere(
                lambda words: re.sub(r"(?i)\b(i(?=m\b|ll\b|ve\b)|(?:can|don|won|isn|didn)(?=t\b))", r"\1'", words)
            )
        if chance() < 0.08:
            line = _rewrite(line, lambda _, words: words, lambda words: re.sub("[,.!]", "", words))
        if chance() < 0.08:
            line = _rewrite(line, lambda _, words: words, self._slip)
        if any(span.kind == "v" for span in line.spans) and chance() < 0.1:
            return replace(line, text=f"{line.text} https://venue.example/")
        return replace(line, text=line.text + self.random.choice(_ENDINGS)) if chance() < 0.06 else line

    def _slip(self, words: str) -> str:
        """One letter of a long word dropped or doubled."""
        places = [match.start() + 1 + self.random.randrange(3) for match in re.finditer(r"[a-z]{5,}", words)]
        if not places:
            return words
        at = self.random.choice(places)
        return words[:at] + words[at] * self.random.choice((0, 2)) + words[at + 1 :]

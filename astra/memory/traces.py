"""What an erasure covers, and how its words are known wherever they have been copied."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from astra.events import ALARM, ASTRA, Person
from astra.members import is_same_person
from astra.memory.documents import GROUP
from astra.memory.log import HEARD, Said, exported_id, kind_of
from astra.memory.words import STOP_WORDS, words_of

SHORTEST_TELLING_WORD = 4

_ACRONYM = re.compile(r"\b[A-Z]{3}\b")
_QUOTATION = re.compile(r"“([^”]+)”")


def _traces(text: str) -> set[str]:
    """Each word that has content, and each run of two."""
    words = [word for word in words_of(text) if word not in STOP_WORDS]
    return {*words, *map(" ".join, pairwise(words))}


def _telling(text: str) -> set[str]:
    """A short word turns up by chance, unless it is one like HIV."""
    acronyms = set() if text.isupper() else {word.lower() for word in _ACRONYM.findall(text)}
    return {
        trace
        for trace in _traces(text)
        if len(trace) >= SHORTEST_TELLING_WORD or not trace.isascii() or trace in acronyms
    }


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "


@dataclass
class Erasure:
    """What is to go: some messages or, with `person`, all of someone."""

    log: dict[str, Said]
    messages: dict[str, Said]
    person: Person | None = None
    ids: set[str] = field(default_factory=set)
    """Of the heard messages. Each wording of an edited message is stored under the same id."""
    telling: set[str] = field(default_factory=set)
    """The words, and runs of words, that only those messages held."""
    wording: str = ""

    @classmethod
    def of(cls, log: Sequence[Said], chosen: Callable[[Said], bool], person: Person | None = None) -> "Erasure":
        erasure = cls({said.key: said for said in log}, {}, person)
        copies = {(exported_id(said.id), said.author, said.at) for said in log if chosen(said)}
        erasure.add(said for said in log if (exported_id(said.id), said.author, said.at) in copies)
        erasure.add([said for said in log if kind_of(said.key) == HEARD and said.id in erasure.ids])
        erasure.wording = "\n".join(_spaced(said.text) for said in erasure.messages.values())
        erasure.telling = {trace for said in erasure.messages.values() for trace in _telling(said.text)}
        for said in log:
            if said.author not in (ASTRA, ALARM) and said.key not in erasure.messages:
                erasure.telling -= _traces(said.text)
        erasure.add(said for said in log if said.author in (ASTRA, ALARM) and erasure.drew(said))
        return erasure

    def add(self, messages: Iterable[Said]) -> None:
        for said in messages:
            self.messages[said.key] = said
            if kind_of(said.key) == HEARD:
                self.ids.add(said.id)

    def quotes(self, text: str | None) -> bool:
        return not self.telling.isdisjoint(_traces(text or ""))

    def repeats(self, post: str) -> bool:
        """For Astra's own posts, which may put in quotation marks words that others have used too."""
        quotations = (_spaced(words) for words in _QUOTATION.findall(post) if _traces(words))
        return self.quotes(post) or any(words in self.wording for words in quotations)

    def drew(self, post: Said) -> bool:
        """Whether a post of Astra's came of the messages."""
        return post.reply_to in self.ids or self.repeats(post.text) or self.echoes(post.text)

    def echoes(self, text: str | None) -> bool:
        """Whether it quotes the messages or names the person."""
        names = set(words_of(self.person.name)) - STOP_WORDS if self.person else set()
        return self.quotes(text) or not names.isdisjoint(words_of(text or ""))

    def has_words_of(self, person: Person) -> bool:
        return any(is_same_person(said.person, person) for said in self.messages.values())

    def cites(self, sources: Iterable[str]) -> bool:
        return any(key in self.messages for key in sources)

    def is_of(self, person: Person) -> bool:
        return self.person is not None and person != GROUP and is_same_person(self.person, person)

"""A live document for each person and one for the group. They change only by edits that cite real messages."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from astra.events import Person
from astra.members import is_same_person
from astra.memory.log import Said
from astra.memory.masking import masked
from astra.memory.shelf import Change, Progress, Shelf, StaleError
from astra.memory.words import clipped, terms_of, words_of

DOCUMENT = "document"
VERSION = "version"
GROUP = Person(id="group", name="The group")

LONGEST_FACT = 300
MOST_SOURCES = 8
MOST_FACTS = 80

Section = Literal["details", "persona", "preferences"]
Topic = Literal[
    "allergy", "diet", "drink", "health", "home", "origin", "employer", "job", "study", "family", "partner", "pet",
    "schedule", "transport", "birthday", "trait", "hobby", "like", "dislike", "budget", "custom", "speaking", "other",
]  # fmt: skip
Author = Literal["model", "local", "feedback", "undo"]

_SECTIONS: dict[Section, tuple[Topic, ...]] = {
    "persona": ("trait", "hobby"),
    "preferences": ("diet", "drink", "like", "dislike", "budget", "custom", "speaking"),
}
VITAL: tuple[Topic, ...] = ("allergy", "diet", "speaking", "health", "drink", "schedule")
"""What is shown first and let go last."""


def section_of(topic: Topic) -> Section:
    return next((section for section, topics in _SECTIONS.items() if topic in topics), "details")


class Fact(BaseModel, frozen=True):
    id: int
    topic: Topic
    text: str
    sources: tuple[str, ...]
    """The keys of the messages behind it."""
    at: datetime
    """When it was last said, which for an imported chat is long before it was filed."""
    clause: str | None = None
    """For a fact in the speaker's own words, the part of them that states it."""

    @property
    def section(self) -> Section:
        return section_of(self.topic)


class Document(BaseModel):
    owner: Person
    facts: list[Fact] = []

    def fact(self, fact_id: int | None) -> Fact | None:
        return next((fact for fact in self.facts if fact.id == fact_id), None)


class Difference(BaseModel, frozen=True):
    before: Fact | None = None
    after: Fact | None = None
    why: str = ""
    sources: tuple[str, ...] = ()


class Version(BaseModel):
    """One step of one document. Its steps in order give the document as it stood at any time."""

    number: int
    at: datetime
    owner: Person
    by: Author
    differences: list[Difference]


@dataclass(frozen=True)
class Amendment:
    """An edit that someone proposes. With `retires` and `text` it is a change; with only one, a removal or addition."""

    owner: Person
    sources: Sequence[str]
    why: str
    retires: int | None = None
    text: str | None = None
    topic: Topic = "other"
    clause: str | None = None


class UnfoundedError(Exception):
    """An amendment was not applied. The message says why."""


def vital_first(facts: Iterable[Fact]) -> list[Fact]:
    rank = {topic: place for place, topic in enumerate(VITAL)}
    return sorted(facts, key=lambda fact: (rank.get(fact.topic, len(rank)), -fact.at.timestamp()))


@dataclass
class Documents:
    """A chat's documents, with the differences that are not yet stored."""

    by_owner: dict[str, Document]
    basis: Progress
    """The progress when they were read, but for the count of facts."""
    pending: dict[str, list[Difference]] = field(default_factory=dict)

    @classmethod
    async def load(cls, shelf: Shelf) -> "Documents":
        basis = await shelf.progress()
        return cls({document.owner.id: document for document in await shelf.all(DOCUMENT, Document)}, basis)

    def of(self, person: Person) -> Document:
        if document := self.by_owner.get(person.id):
            return document
        people = (one for one in self.by_owner.values() if one.owner != GROUP and person != GROUP)
        namesakes = [one for one in people if is_same_person(one.owner, person)]
        return namesakes[0] if len(namesakes) == 1 else Document(owner=person)

    def record(self, owner: Person, difference: Difference) -> None:
        document = self.of(owner)
        document = self.by_owner.setdefault(document.owner.id, document)
        if document.owner.id == owner.id:
            document.owner = Person(id=owner.id, name=owner.name)
        document.facts = [fact for fact in document.facts if fact != difference.before]
        if difference.after:
            document.facts.append(difference.after)
        self.pending.setdefault(document.owner.id, []).append(difference)

    def amend(self, amendment: Amendment, shown: Mapping[str, Said]) -> None:
        """Apply it, or raise UnfoundedError. `shown` holds the messages that it may cite."""
        owner, document = amendment.owner, self.of(amendment.owner)
        cited = _evidence(amendment, shown)
        at, sources = max(said.at for said in cited), tuple(said.key for said in cited)
        before, text = document.fact(amendment.retires), clipped(masked(amendment.text or ""), LONGEST_FACT)
        if amendment.retires is not None:
            if before is None:
                raise UnfoundedError(f"{owner.name} has no fact {amendment.retires}")
            if not amendment.why.strip():
                raise UnfoundedError("it retires a fact without saying why")
            if at < before.at:
                raise UnfoundedError("an older message cannot supersede a newer fact")
        elif not text:
            raise UnfoundedError("it is empty")
        if text and any(words_of(fact.text) == words_of(text) for fact in document.facts):
            if before is None or words_of(before.text) == words_of(text):
                raise UnfoundedError("it is filed already")
            text = ""
        self.basis.facts += bool(text)
        clause = amendment.clause and clipped(masked(amendment.clause), LONGEST_FACT)
        # A fact that only says more than the old one still rests on the old one's messages.
        kept = before.sources if before and not clause and set(terms_of(before.text)) <= set(terms_of(text)) else ()
        behind = tuple(dict.fromkeys((*kept, *sources)))[-MOST_SOURCES:]
        after = Fact(id=self.basis.facts, topic=amendment.topic, text=text, sources=behind, at=at, clause=clause)
        why = clipped(masked(amendment.why), LONGEST_FACT)
        self.record(owner, Difference(before=before, after=after if text else None, why=why, sources=sources))
        for least in vital_first(self.of(owner).facts)[MOST_FACTS:]:
            self.record(owner, Difference(before=least, why="The document was full, and this mattered least."))

    def save(self, change: Change, by: Author, now: datetime) -> list[Version]:
        change.require_no_erasure_since(self.basis)
        if change.progress.versions != self.basis.versions:
            raise StaleError
        change.progress.facts = self.basis.facts
        versions = []
        for owner, differences in self.pending.items():
            document, number = self.by_owner[owner], change.progress.versions + 1
            versions.append(Version(number=number, at=now, owner=document.owner, by=by, differences=differences))
            change.set(VERSION, number, versions[-1])
            change.set(DOCUMENT, owner, document)
            change.progress.versions = number
        return versions


def _evidence(amendment: Amendment, shown: Mapping[str, Said]) -> list[Said]:
    if not amendment.sources or any(key not in shown for key in amendment.sources):
        raise UnfoundedError("it does not cite real messages")
    cited = [shown[key] for key in dict.fromkeys(amendment.sources) if shown[key].own_words][-MOST_SOURCES:]
    if not cited:
        raise UnfoundedError("it rests on Astra's own words or a forwarded message")
    if amendment.owner != GROUP and not any(is_same_person(said.person, amendment.owner) for said in cited):
        raise UnfoundedError(f"it cites nothing that {amendment.owner.name} said")
    return cited

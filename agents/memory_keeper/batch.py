"""One batch of messages, as the keeper's agents share it."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from astra.events import Person
from astra.memory.documents import GROUP, Documents, Topic
from astra.memory.examples import Example
from astra.memory.log import HEARD, Said, kind_of
from astra.memory.shelf import Shelf
from astra.memory.telling import prompt_fact, prompt_message, quoted
from astra.tools.memory.search import Searcher
from astra.tools.memory.statements import Statement


class DraftFact(BaseModel):
    id: int | None = None
    topic: Topic
    text: str
    sources: list[int] = []


class DraftDocument(BaseModel):
    person: str
    facts: list[DraftFact]


class Draft(BaseModel):
    documents: list[DraftDocument]


@dataclass
class Batch:
    shelf: Shelf
    searcher: Searcher
    zone: ZoneInfo
    new: list[Said]
    earlier: list[Said]
    statements: list[tuple[Said, list[Statement]]]
    """What the local tier makes of each new message that a member wrote."""
    documents: Documents
    examples: list[Example]
    answers: dict[str, list[Said]] = field(default_factory=dict)
    draft: Draft = field(default_factory=lambda: Draft(documents=[]))
    written_locally: bool = False
    refused: list[str] = field(default_factory=list)

    @property
    def has_a_past(self) -> bool:
        return bool(self.earlier) or (kind_of(self.new[0].key) == HEARD and self.documents.basis.imported > 0)

    @cached_property
    def people(self) -> dict[str, Person]:
        """Whose documents may change, by a name that tells namesakes apart."""
        people = {GROUP.name: GROUP}
        for person in {said.author: said.person for said in self.new if said.own_words}.values():
            names = (person.name if count == 1 else f"{person.name} ({count})" for count in range(1, len(people) + 2))
            people[next(name for name in names if name not in people)] = person
        return people

    @property
    def numbered(self) -> dict[int, Said]:
        """Every message that the model has been shown, by the number that it cites."""
        shown = [*self.earlier, *self.new, *(said for hits in self.answers.values() for said in hits)]
        return dict(enumerate({said.key: said for said in shown}.values(), start=1))

    def lines(self, messages: list[Said]) -> list[str]:
        numbers = {said.key: number for number, said in self.numbered.items()}
        by_id = {said.id: numbers[said.key] for said in [*self.earlier, *self.new]}
        names = {person.id: name for name, person in self.people.items()}
        return [
            f"#{numbers[said.key]} {prompt_message(said, self.zone, names.get(said.author))}"
            + (f" (replying to #{by_id[said.reply_to]})" if said.reply_to and said.reply_to in by_id else "")
            for said in messages
        ]

    def old_documents(self) -> list[str]:
        lines = []
        for name, person in self.people.items():
            facts = [fact for fact in self.documents.of(person).facts if fact.topic != "speaking"]
            lines += [f"{quoted(name)}:" + ("" if facts else " empty")]
            lines += [f"  {prompt_fact(fact, self.zone)}" for fact in facts]
        return lines

    def evidence(self) -> dict[str, list[str]]:
        answers = [
            line
            for question, hits in self.answers.items()
            for line in (quoted(question), *(f"  {hit}" for hit in self.lines(hits) or ["Nothing was found."]))
        ]
        names = {person.id: name for name, person in self.people.items()}
        examples = [
            quoted({"by": names.get(one.by, "another member")} | one.model_dump(exclude={"by", "sources"}))
            for one in self.examples
        ]
        return {
            "Feedback from this chat on earlier filing": examples,
            "Questions, and the nearest older messages, which may not answer them": answers,
            "Earlier messages (already read)": self.lines(self.earlier),
            "New messages": self.lines(self.new),
        }


BATCH: ContextVar[Batch] = ContextVar("batch")

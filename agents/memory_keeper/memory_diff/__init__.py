"""Turns the old documents and the new into cited edits. Code applies those that hold up, and only those."""

from collections.abc import Iterator
from typing import Literal

from google.adk.agents import BaseAgent
from google.adk.models import BaseLlm
from pydantic import BaseModel

from astra.agents.judgment import read_prompt, typed_agent
from astra.agents.memory_keeper.batch import BATCH, Batch
from astra.memory.documents import Amendment, Topic, UnfoundedError
from astra.memory.telling import headed, quoted


class FactEdit(BaseModel):
    person: str
    action: Literal["add", "change", "remove"]
    id: int | None = None
    topic: Topic = "other"
    text: str = ""
    sources: list[int]
    why: str


class FactEdits(BaseModel):
    edits: list[FactEdit]


def _question() -> str:
    batch = BATCH.get()
    drafts = [
        line
        for document in batch.draft.documents
        for line in (
            f"{quoted(document.person)}:",
            *(f"  {quoted(fact.model_dump(exclude_defaults=True))}" for fact in document.facts),
        )
    ]
    return headed({"Old documents": batch.old_documents(), "New documents": drafts, **batch.evidence()})


def _compared(batch: Batch) -> Iterator[FactEdit]:
    """A fact that the writer left out stays: only a model can say why it should go."""
    for document in batch.draft.documents:
        owner = batch.people.get(document.person)
        for fact in document.facts:
            old = batch.documents.of(owner).fact(fact.id) if owner else None
            if old is None or old.text != fact.text:
                yield FactEdit(
                    person=document.person,
                    action="change" if old else "add",
                    id=old.id if old else None,
                    topic=fact.topic,
                    text=fact.text,
                    sources=fact.sources,
                    why="The cited messages say so.",
                )


def _made_locally(batch: Batch) -> Iterator[FactEdit]:
    numbers = {said.key: number for number, said in batch.numbered.items()}
    for owner, differences in batch.documents.pending.items():
        for one in differences:
            yield FactEdit(
                person=batch.documents.by_owner[owner].owner.name,
                action="change" if one.before and one.after else "add" if one.after else "remove",
                id=one.before.id if one.before else None,
                topic=one.after.topic if one.after else "other",
                text=one.after.text if one.after else "",
                sources=[numbers[key] for key in one.sources],
                why=one.why,
            )


def _shortcut() -> FactEdits | None:
    batch = BATCH.get()
    if batch.written_locally:
        return FactEdits(edits=list(_made_locally(batch)))
    return None if batch.draft.documents else FactEdits(edits=[])


def _apply(batch: Batch, edit: FactEdit) -> None:
    numbered = batch.numbered
    if (owner := batch.people.get(edit.person)) is None:
        raise UnfoundedError("nobody of that name spoke in the batch")
    if any(number not in numbered for number in edit.sources):
        raise UnfoundedError("it does not cite real messages")
    cited = [numbered[number] for number in edit.sources]
    if not any(said in batch.new and said.own_words for said in cited):
        raise UnfoundedError("it cites no new message of a member's")
    if edit.action != "add" and edit.id is None:
        raise UnfoundedError("it names no fact")
    if edit.action == "change" and not edit.text.strip():
        raise UnfoundedError("it is empty")
    old = None if edit.action == "add" else batch.documents.of(owner).fact(edit.id)
    if "speaking" in (edit.topic, old and old.topic):
        raise UnfoundedError("only feedback sets how much Astra says")
    amendment = Amendment(
        owner,
        [said.key for said in cited],
        edit.why,
        retires=None if edit.action == "add" else edit.id,
        text=None if edit.action == "remove" else edit.text,
        topic=old.topic if old and edit.topic == "other" else edit.topic,
    )
    batch.documents.amend(amendment, {said.key: said for said in cited})


def _accept(found: FactEdits) -> None:
    batch = BATCH.get()
    for edit in [] if batch.written_locally else found.edits:  # the local writer works by amendments already
        try:
            _apply(batch, edit)
        except UnfoundedError as fault:
            batch.refused.append(f"An edit ({edit.action}) was not applied: {fault}.")


def build_memory_diff(model: BaseLlm | None) -> BaseAgent:
    return typed_agent(
        name="memory_diff",
        description="Old documents against new, to cited edits.",
        model=model,
        prompt=read_prompt(__name__),
        output=FactEdits,
        question=_question,
        local=lambda: FactEdits(edits=list(_compared(BATCH.get()))),
        accept=_accept,
        shortcut=_shortcut,
    )

"""Writes the new documents in one pass, from the old ones, the batch and the questioner's answers."""

from google.adk.agents import BaseAgent
from google.adk.models import BaseLlm

from astra.agents.judgment import read_prompt, typed_agent
from astra.agents.memory_keeper.batch import BATCH, Draft, DraftDocument, DraftFact
from astra.memory.telling import headed
from astra.tools.memory.filer import file_statements


def _question() -> str:
    batch = BATCH.get()
    return headed({"Documents": batch.old_documents(), **batch.evidence()})


def _write_locally() -> Draft:
    batch = BATCH.get()
    batch.written_locally = True
    file_statements(batch.documents, batch.statements, batch.examples)
    changed = [batch.documents.by_owner[owner] for owner in batch.documents.pending]
    return Draft(
        documents=[
            DraftDocument(
                person=document.owner.name,
                facts=[DraftFact(id=fact.id, topic=fact.topic, text=fact.text) for fact in document.facts],
            )
            for document in changed
        ]
    )


def _accept(draft: Draft) -> None:
    BATCH.get().draft = draft


def build_memory_writer(model: BaseLlm | None) -> BaseAgent:
    return typed_agent(
        name="memory_writer",
        description="Old documents, the batch and the answers, to new documents.",
        model=model,
        prompt=read_prompt(__name__),
        output=Draft,
        question=_question,
        local=_write_locally,
        accept=_accept,
    )

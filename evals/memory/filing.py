"""How many labelled facts end up in the right person's document, and how many that should not be there."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from astra.agents.feedback import take_feedback
from astra.agents.memory_keeper import Keeper
from astra.agents.memory_keeper.condenser import condense
from astra.agents.services import Services, open_services
from astra.clock import ManualClock
from astra.errors import BadInputError
from astra.evals.memory.chats import Label, LabelledChat, read_talk
from astra.events import Message
from astra.memory.documents import Document
from astra.memory.examples import EXAMPLE, Example
from astra.memory.importing import store_messages
from astra.memory.log import IMPORTED, Said, imported_key, read_log
from astra.memory.reading import filled_documents
from astra.memory.shelf import Shelf
from astra.memory.summaries import BUDGETS, line_of
from astra.settings import Settings
from astra.tools.memory.embedding import embed_backlog
from astra.tools.memory.statements import statements_in
from astra.tools.models import metered
from astra.transcripts.typed import known_by_name

MESSAGES_A_BATCH = 34


def _fact_for(label: Label, documents: Sequence[Document]) -> str | None:
    facts = (fact for document in documents if document.owner.name == label.person for fact in document.facts)
    return next((fact.text for fact in facts if label.keyword.casefold() in fact.text.casefold()), None)


def is_filed(label: Label, documents: Sequence[Document]) -> bool:
    return _fact_for(label, documents) is not None


def score(chat: LabelledChat, documents: Sequence[Document]) -> Counter[str]:
    """`unlabelled` facts come from messages that no label names. Some are true, and the rest are junk."""
    labelled = {
        imported_key(number)
        for number, message in enumerate(chat.messages, start=1)
        if any(label.is_stated_by(message) for label in chat.facts + chat.not_facts)
    }
    return Counter(
        messages=len(chat.messages),
        facts=len(chat.facts),
        facts_filed=sum(is_filed(label, documents) for label in chat.facts),
        not_facts=len(chat.not_facts),
        not_facts_filed=sum(is_filed(label, documents) for label in chat.not_facts),
        unlabelled=sum(labelled.isdisjoint(fact.sources) for document in documents for fact in document.facts),
    )


async def measure_filing(chats: Sequence[LabelledChat], settings: Settings) -> dict[str, object]:
    totals: Counter[str] = Counter()
    async with open_services(settings, throwaway=True) as services:
        for chat in chats:
            shelf = Shelf(services.store, chat.id)
            await store_messages(shelf, chat.messages)
            await Keeper(services, shelf, chat.zone, None).catch_up(IMPORTED)
            totals.update(score(chat, await filled_documents(shelf)))
    return {"chats": len(chats), **totals}


def measure_junk(path: Path) -> dict[str, object]:
    """On real talk, of which little states a lasting fact. Training may have seen the even lines, so not on those."""
    texts = read_talk(path)[::2]
    return {"messages": len(texts), "filed": sum(bool(statements_in(text)) for text in texts)}


async def _say(services: Services, shelf: Shelf, chat: LabelledChat, name: str, text: str) -> str:
    number = (await shelf.progress()).imported + 1
    message = Message(id=str(number), at=services.clock.now(), author=known_by_name(name), text=text, to_astra=True)
    await store_messages(shelf, [message])
    outcome = await take_feedback(services, shelf, chat.zone, Said.of(imported_key(number), message))
    return f"{name}: {text} -> {outcome.answer}"


async def _feedback_round(services: Services, shelf: Shelf, chat: LabelledChat) -> list[str]:
    """One person disowns a fact, a wrongly filed one if there is any. Another asks for one to be added."""
    documents = await filled_documents(shelf)
    wrong = [label for label in chat.not_facts + chat.facts[::-1] if is_filed(label, documents)]
    missed = [label for label in chat.facts if not is_filed(label, documents)]
    remarks = [
        (one.person, f"astra your note “{_fact_for(one, documents)}” is wrong, I was joking") for one in wrong[:1]
    ]
    remarks += [(one.person, f"astra you missed what I said about {one.keyword}") for one in missed[:1]]
    if not missed:
        remarks.append((chat.messages[0].author.name, "astra you missed that I can't stand coriander"))
    return [await _say(services, shelf, chat, name, text) for name, text in remarks]


async def run_with_model(chat: LabelledChat, settings: Settings) -> dict[str, object]:
    """One chat through questioner, writer and diff, then feedback, a batch that has the examples, and a summary."""
    if not settings.model_name:
        raise BadInputError("This run needs a model: set GOOGLE_API_KEY.")
    clock = ManualClock(chat.messages[-1].at)
    async with open_services(settings, clock=clock, throwaway=True) as services:
        shelf = Shelf(services.store, chat.id)
        keeper = Keeper(services, shelf, chat.zone, services.model)
        await store_messages(shelf, chat.messages)
        await embed_backlog(shelf, None)
        with metered() as usage:
            while await keeper.read_batch(IMPORTED, most=MESSAGES_A_BATCH):
                pass
            filed = await filled_documents(shelf)
            remarks = await _feedback_round(services, shelf, chat)
            corrected = await filled_documents(shelf)
            examples = await shelf.all(EXAMPLE, Example)
            people = {message.author.id: message.author for message in chat.messages}
            again = [
                Message(id=f"again-{number}", at=clock.now(), author=people[one.by], text=f"like I said, {one.said}")
                for number, one in enumerate(examples)
                if one.verdict == "wrong"
            ]
            await store_messages(shelf, again)
            await keeper.catch_up(IMPORTED)
            cited = {key for document in filed for fact in document.facts for key in fact.sources}
            log = await read_log(shelf, IMPORTED, limit=len(chat.messages))
            lines = [line_of(said, mattered=said.key in cited) for said in log]
            summary = await condense(lines, BUDGETS["conversation"], services, services.model, chat.zone)
        return {
            **score(chat, filed),
            "documents": {one.owner.name: [fact.text for fact in one.facts] for one in filed},
            "refused_edits": keeper.refused,
            "feedback": remarks,
            "examples": [one.model_dump(include={"verdict", "said", "lesson"}) for one in examples],
            "disowned_fact_filed_again": await filled_documents(shelf) != corrected,
            "summary": [line.text for line in summary],
            "model_calls": usage.calls,
            "model_failures": usage.failures,
        }

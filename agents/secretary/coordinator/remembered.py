"""Memory's part of the briefing. Each section has a budget, so the prompt is bounded however old the chat is."""

from astra.agents.secretary.turn import Turn
from astra.members import is_same_person
from astra.memory.documents import GROUP, VITAL, Documents
from astra.memory.recent import load_short_term
from astra.memory.shelf import Shelf
from astra.memory.summaries import SUMMARY, Summary, heaviest
from astra.memory.telling import day_of, prompt_line, quoted

FACTS_BUDGET = 6000
SUMMARIES_BUDGET = 2500
"""In characters."""
SUMMARIES_READ = 6
SHORT_TERM = "Short-term memory"


def _facts(turn: Turn, documents: Documents) -> list[str]:
    """Needs come first, whoever has them, and then the facts of those who have just spoken."""
    speakers, zone = {message.author for message in turn.reading.messages}, turn.start.zone
    ranked = sorted(
        (
            (fact.topic not in VITAL, not any(is_same_person(one.owner, who) for who in speakers), -fact.id),
            one.owner.name,
            f"{quoted(fact.text)} ({day_of(fact.at, zone)})",
        )
        for one in documents.by_owner.values()
        if one.owner != GROUP
        for fact in one.facts
    )
    shown: dict[str, list[str]] = {}
    room = FACTS_BUDGET
    for _, name, text in ranked:
        if (room := room - len(text) - len(name)) < 0:
            break
        shown.setdefault(name, []).append(text)
    return [f"{quoted(name)}: {', '.join(texts)}" for name, texts in sorted(shown.items())]


async def remembered(turn: Turn) -> dict[str, list[str]]:
    chat, zone = turn.start.chat, turn.start.zone
    shelf = Shelf(turn.services.store, chat.id)
    documents = await Documents.load(shelf)
    customs = sorted(documents.of(GROUP).facts, key=lambda fact: (fact.topic != "speaking", -fact.id))[:10]
    in_view = min((message.at for message in [*turn.history, *turn.batch]), default=turn.start.now)

    records = await shelf.store.range(chat.id, SUMMARY, reverse=True, limit=SUMMARIES_READ)
    summarised = [line for record in records for line in Summary.model_validate_json(record.body).lines]
    unseen = (line for line in summarised if line.at < in_view or line.kind == "digest")
    past = heaviest(sorted(unseen, key=lambda line: line.at), SUMMARIES_BUDGET)
    recent = (await load_short_term(shelf)).within_budget(talk_before=in_view)
    sections = {
        "What members have said of themselves": _facts(turn, documents),
        "The group's preferences": [quoted(fact.text) for fact in customs],
        "Your pinned notes": [quoted(pin.text) for pin in chat.pins],
        "From past conversations": [prompt_line(line, zone) for line in past],
        SHORT_TERM: [prompt_line(line, zone) for line in recent],
    }
    return {title: lines for title, lines in sections.items() if lines}

"""What the model is told of a chat. Members' words are always quoted as JSON, so that none can pose as a heading."""

import json

from astra.agents.secretary.turn import Turn
from astra.cards import state_lines
from astra.chats import Edit
from astra.events import ASTRA, Message
from astra.plans import Plan
from astra.wording import describe_fields, describe_when


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def describe_plan(edit: Edit, plan: Plan) -> dict[str, object]:
    chat = edit.chat
    suggestion = plan.suggestion
    facts = {
        "plan": plan.id,
        "status": plan.status,
        "activity": plan.activity,
        "venue": plan.venue,
        "link": plan.url,
        "when": describe_when(plan.day, plan.at, edit.wall),
        "proposed_by": chat.name_of(plan.proposer),
        "replies": {
            chat.name_of(who): reply.answer + (f" +{reply.guests}" if reply.guests else "")
            for who, reply in plan.replies.items()
        },
        "party_size": plan.party,
        "party_size_is": "as stated" if plan.stated_party is not None else "counted from replies",
        "waiting_suggestion": suggestion
        and f"{chat.name_of(suggestion.by)}: {describe_fields(suggestion.fields, edit.wall)}",
        "astra_has_asked": plan.question,
        "booking": " ".join(state_lines(edit, plan)) if plan.needs_booking else "none needed",
    }
    return {name: value for name, value in facts.items() if value}


def numbered(turn: Turn) -> dict[int, Message]:
    return dict(enumerate([*turn.history, *turn.batch], start=1))


def _line(turn: Turn, number: int, message: Message, numbers: dict[str, int]) -> str:
    notes = [
        f"replying to #{numbers[message.reply_to]}" if message.reply_to in numbers and message.reply_to else "",
        "to Astra" if message.to_astra else "",
        "forwarded" if message.forwarded else "",
    ]
    note = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    author = "Astra (you)" if message.author.id == ASTRA else quoted(message.author.name)
    return f"#{number} {message.at.astimezone(turn.start.zone):%a %d %b %H:%M} {author}{note}: {quoted(message.text)}"


def briefing(turn: Turn) -> str:
    edit, messages = turn.start, numbered(turn)
    numbers = {message.id: number for number, message in messages.items()}
    lines = [_line(turn, number, message, numbers) for number, message in messages.items()]
    sections = {
        "People": [quoted([member.name for member in edit.chat.members.values()])],
        "Earlier messages (already recorded)": lines[: len(turn.history)],
        "Plans, before the new messages": [quoted(describe_plan(edit, plan)) for plan in edit.chat.plans],
        "Now": [f"{edit.wall:%A %d %B %Y, %H:%M} ({edit.zone.key}). Mode: {edit.chat.mode}."],
        "New messages": lines[len(turn.history) :],
    }
    return "\n\n".join(f"## {title}\n" + ("\n".join(body) or "None.") for title, body in sections.items())

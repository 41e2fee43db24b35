"""Yeses and noes: who is coming, and what becomes of a suggestion."""

import re

from astra.intents import Accept, CallOff, Change, Intent, Reject, Respond
from astra.plans import Answer, Fields, Plan
from astra.tools.local.reader.acts import AGREEING, HEDGING, IDLE, REFUSING, SURE
from astra.tools.local.reader.counts import stated_guests
from astra.tools.local.reader.details import matches
from astra.tools.local.reader.lines import Line
from astra.tools.local.reader.thread import ONE_EXCHANGE, Thread, cited, differences

_AND_ME = re.compile(
    r"\b(?:me|myself)\s*(?:and\b|&|\+)|(?:\band|&|\+)\s*(?:me|myself|i\s+(?:are|will|both|can))\b", re.IGNORECASE
)


def _member(thread: Thread, name: str) -> str | None:
    folded = name.casefold()
    members = thread.context.members.items()
    return next((id for id, full in members if folded in (full.casefold(), full.casefold().partition(" ")[0])), None)


def _others(thread: Thread, line: Line) -> list[str]:
    return [name for name in line.named("person") if _member(thread, name) != thread.speaker]


def _guests(plan: Plan, member: str) -> int:
    return plan.replies[member].guests if member in plan.replies else 0


def _answers_suggestion(thread: Thread, plan: Plan) -> bool:
    if plan.suggestion is None or thread.prompt is None:
        return False
    message, line = thread.prompt
    return message.id == plan.suggestion.source or (line.act == "ask" and thread.now - message.at < ONE_EXCHANGE)


def _bring(thread: Thread, plan: Plan, line: Line) -> list[Intent]:
    names = _others(thread, line)
    strangers = sum(not _member(thread, name) for name in names)
    members = [name for name in names if _member(thread, name) not in (None, *plan.who("in"))]
    # "My sister Eunice" is one guest.
    apposed = sum(
        (a.kind, b.kind) == ("guest", "person") and len(line.text[a.end : b.start]) == 1
        for a in line.tags
        for b in line.tags
    )
    mentioned = max(0, strangers + len(line.named("guest")) - apposed)
    count = max(stated_guests(line.without_values) or 0, mentioned) or (0 if names else 1)
    intents: list[Intent] = [Respond(plan.id, "in", guests=count or None)]
    return intents + [Respond(plan.id, "in", person=name) for name in members]


def _moved_since_reply(thread: Thread, plan: Plan) -> bool:
    """Whether the day or time has changed since the speaker last answered."""
    order = [message.id for message in thread.context.recent]
    moves = [source for name in ("day", "at") for source in plan.sources.get(name, []) if source in order]
    source = plan.replies[thread.speaker].source
    return any(source not in order or order.index(move) >= order.index(source) for move in moves)


def agree(thread: Thread, plan: Plan, line: Line) -> list[Intent]:
    bare = line.act in ("yes", "same")
    if (bare and not thread.on_topic) or (thread.answers_aside and len(line.text.split()) < 2):
        return []
    if bare and thread.prompt and thread.prompt[1].act == "ask_off":
        return [CallOff(plan.id)] if min(line.confidence, thread.prompt[1].confidence) > SURE else []
    said = line.fields(thread.now, plan)
    new = differences(said, plan)
    intents: list[Intent] = []
    waiting = plan.suggestion
    accepts = False
    if waiting and waiting.by != thread.speaker:
        about_it = said.given & waiting.fields.given
        accepts = matches(said, waiting.fields) if about_it else _answers_suggestion(thread, plan)
    if accepts:
        intents.append(Accept(plan.id))
    elif gaps := {name: getattr(new, name) for name in new.given - {"party"} if getattr(plan, name) is None}:
        intents.append(Change(plan.id, Fields(**gaps)))
    elif new.given & {"day", "at"} and not (waiting and matches(said, waiting.fields)) and line.act in ("yes", "join"):
        # "I can do 8", when the plan says 7, is an offer and not a seat.
        return [Change(plan.id, Fields(day=new.day, at=new.at), settled=False)] if thread.on_topic else []

    names = _others(thread, line)
    if line.act == "guest" or (line.act == "join_with" and not names):
        return intents + _bring(thread, plan, line)
    if line.act == "join_other" and line.named("guest") and not names:
        return intents + _bring(thread, plan, line)
    if line.act in ("join_with", "join_other"):
        intents += [Respond(plan.id, "in", person=name) for name in names]
        if line.act == "join_other" and not _AND_ME.search(line.text):
            return intents
    before = plan.replies.get(thread.speaker)
    # "Ok" from someone who is out is only good manners, unless the plan has moved to suit them.
    if not bare or before is None or (before.answer != "in" and (accepts or _moved_since_reply(thread, plan))):
        intents.append(Respond(plan.id, "in"))
    return intents


def _for_others(thread: Thread, plan: Plan, line: Line, answer: Answer) -> list[Intent]:
    names = _others(thread, line)
    guests = _guests(plan, thread.speaker)
    people = [name for name in names if _member(thread, name)]
    intents: list[Intent] = [Respond(plan.id, answer, person=name) for name in people]
    if answer == "out" and (len(people) < len(names) or not names):
        hosts = [member for member in plan.who("in") if _guests(plan, member)]
        if guests:
            left = max(0, guests - (stated_guests(line.without_values) or 1))
            intents.append(Respond(plan.id, plan.replies[thread.speaker].answer, guests=left))
        elif names and len(hosts) == 1:
            name = thread.context.members[hosts[0]]
            intents.append(Respond(plan.id, "in", person=name, guests=_guests(plan, hosts[0]) - 1))
    return intents


def _turn_down(thread: Thread, plan: Plan, line: Line) -> list[Intent]:
    """A no that is aimed at a place or a time."""
    said = line.fields(thread.now, plan)
    new = differences(said, plan)
    if line.act == "keep" and new.given & {"day", "at", "venue"} and thread.on_topic and not plan.suggestion:
        return [Change(plan.id, new)]  # the change that they turn down had been taken as settled
    if plan.suggestion and thread.on_topic:
        withdraws = plan.suggestion.by == thread.speaker and thread.speaker not in plan.replies and line.act == "keep"
        return [Reject(plan.id), Respond(plan.id, "in")] if withdraws else [Reject(plan.id)]
    if line.act == "object" and thread.prompt and thread.on_topic:
        message, put_forward = thread.prompt
        if put_forward.act == "suggest" and plan.sources.get("venue") == [message.id] and not plan.live_bookings:
            other = [Change(plan.id, Fields(venue=new.venue, url=new.url), settled=False)] if new.venue else []
            return [Change(plan.id, Fields(), reopen=("venue",)), *other]
        if line.chance("object") > 0.5 and len(line.text.split()) < 3 and thread.speaker not in plan.replies:
            return [Respond(plan.id, "out")]
    return []


def refuse(thread: Thread, plan: Plan, line: Line) -> list[Intent]:
    if line.act in ("object", "keep"):
        return _turn_down(thread, plan, line)
    if thread.answers_aside and len(line.text.split()) < 4:
        return []
    with_others = line.act == "leave_with" or _AND_ME.search(line.text)
    if line.act == "leave_other" and not with_others:
        return _for_others(thread, plan, line, "out")
    said = line.fields(thread.now, plan)
    if plan.suggestion and plan.suggestion.by != thread.speaker:
        about_it = said.given & plan.suggestion.fields.given
        prompt_is_fresh = thread.prompt is not None and thread.now - thread.prompt[0].at < ONE_EXCHANGE * 4
        if matches(said, plan.suggestion.fields) if about_it else _answers_suggestion(thread, plan) and prompt_is_fresh:
            return [Reject(plan.id)]
    if plan.day and said.day not in (None, plan.day, thread.now.date()):
        return []  # it is some other day that they cannot do
    others = [Respond(plan.id, "out", person=name) for name in _others(thread, line) if _member(thread, name)]
    return [Respond(plan.id, "out"), *(others if with_others else [])]


def hedge(thread: Thread, plan: Plan, line: Line) -> list[Intent]:
    if thread.answers_aside or (not thread.on_topic and line.confidence < 0.9):
        return []
    return _for_others(thread, plan, line, "maybe") if line.act == "maybe_other" else [Respond(plan.id, "maybe")]


def echo(thread: Thread, plan: Plan) -> list[Intent]:
    """ "Same" and "me too" repeat whatever was said last."""
    earlier = [(message, line) for message, line in thread.earlier() if message.author.id != thread.speaker]
    for message, line in [each for each in earlier if each[0] is thread.quoted] or earlier[:3]:
        reply = plan.replies.get(message.author.id)
        if reply and reply.source == message.id:
            return [Respond(plan.id, reply.answer)]
        if line.act in (*REFUSING, *HEDGING) or (line.act in IDLE and message.id not in cited(plan)):
            break
        if line.act in AGREEING or message.id in cited(plan):
            return agree(thread, plan, thread.line)
    return []

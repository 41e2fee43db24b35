"""Who is coming: the speaker, their guests, and those whom they speak for."""

from astra.intents import Intent, Respond
from astra.members import SPOKEN_FOR
from astra.plans import Answer, Plan
from astra.tools.local.reader.counts import count_in, heads_in
from astra.tools.local.reader.cues import words_of
from astra.tools.local.reader.lines import LIKELY, SURE, Line
from astra.tools.local.reader.thread import ONE_EXCHANGE, Thread

_FIRST_ANSWER = 0.35
_REVERSES = 0.55
_ECHOES = ({"same"}, {"same", "here"}, {"ditto"})
_ANSWERS: tuple[Answer, ...] = ("in", "out", "maybe")
_SPOKEN_FOR: dict[str, Answer] = {"p": "in", "xp": "out", "mp": "maybe"}


def likeliest_answer(line: Line, least: float = LIKELY) -> Answer | None:
    best = max(_ANSWERS, key=line.chance)
    return best if line.chance(best) > least or line.chance(*_ANSWERS) > 1.5 * least else None


def own_answer(thread: Thread, plan: Plan) -> Answer | None:
    line, before = thread.line, plan.replies.get(thread.speaker)
    if line.chance("reject", "avail") > line.chance("out") > line.chance("in", "maybe") and plan.suggestion:
        return None  # it is the suggestion that they cannot make
    fresh = thread.now - plan.touched < ONE_EXCHANGE or bool(line.named("a", "v", "d", "xd"))
    if before:
        return likeliest_answer(line, _REVERSES if fresh else SURE)
    if not plan.carded and not plan.invites:
        return likeliest_answer(line, SURE)
    # A first word on the plan that takes it further is a yes too.
    takes_part = line.chance("in", "accept", "set", "book", "booked") > LIKELY and not thread.message.to_astra
    return likeliest_answer(line, _FIRST_ANSWER if fresh else _REVERSES) or ("in" if takes_part else None)


def _guests_of(plan: Plan, member: str) -> int:
    return plan.replies[member].guests if member in plan.replies else 0


def _known(thread: Thread, plan: Plan, name: str) -> bool:
    """Whether the name is a member's, or already has a seat of its own."""
    member = thread.context.member(name)
    return member is not None and (not member.startswith(SPOKEN_FOR) or member in plan.replies)


def _own_guests(thread: Thread, plan: Plan) -> int | None:
    """How many guests the speaker now brings, if the message says."""
    line, had = thread.line, _guests_of(plan, thread.speaker)
    coming = sum(heads_in(words) for words in line.named("g", least=LIKELY) if not _known(thread, plan, words))
    dropped = sum(heads_in(words) for words in line.named("xg", "xp") if not _known(thread, plan, words))
    if had and line.does("alone") and not coming:
        return 0
    if had and dropped:
        return max(0, had - dropped) + (coming if line.does("more") or dropped >= had else 0)
    if coming:
        counted = any(count_in(words) for words in line.named("g"))
        return had + coming if line.does("more") else coming if counted else max(had, coming)
    return None


def _others_guests(thread: Thread, plan: Plan) -> list[Intent]:
    """Somebody else's guest is refused, or said not to be coming."""
    line = thread.line
    hosts = [member for member in plan.who("in") if member != thread.speaker and _guests_of(plan, member)]
    dropped = sum(heads_in(words) for words in line.named("xg", "xp") if not _known(thread, plan, words))
    if not hosts or _guests_of(plan, thread.speaker) or not (line.does("no_guests") or line.named("xg")):
        return []
    host = max(hosts, key=lambda member: plan.replies[member].at)
    left = max(0, _guests_of(plan, host) - dropped) if dropped else 0
    return [Respond(plan.id, "in", person=thread.context.members[host], guests=left)]


def _spoken_for(thread: Thread, plan: Plan) -> list[Intent]:
    intents: list[Intent] = []
    for kind, answer in (*_SPOKEN_FOR.items(), ("g", _SPOKEN_FOR["p"]), ("xg", _SPOKEN_FOR["xp"])):
        for name in thread.line.named(kind):
            may_be_new = kind in ("p", "mp") and len(name.split()) < 3
            if thread.context.member(name) != thread.speaker and (may_be_new or _known(thread, plan, name)):
                intents.append(Respond(plan.id, answer, person=name))
    return intents


def seats(thread: Thread, plan: Plan, answer: Answer | None) -> list[Intent]:
    before, guests = plan.replies.get(thread.speaker), None
    if thread.line.chance("about_plan") < LIKELY and answer is None:
        return []
    if (answer or (before and before.answer)) != "out":
        guests = _own_guests(thread, plan)
    if guests is not None and answer is None:
        answer = before.answer if before else "in"
    unchanged = before and before.own and before.answer == answer and guests in (None, before.guests)
    own: list[Intent] = [Respond(plan.id, answer, guests=guests)] if answer and not unchanged else []
    return own + _spoken_for(thread, plan) + _others_guests(thread, plan)


def echo(thread: Thread, plan: Plan) -> list[Intent]:
    """A lone "same" repeats the answer just before it."""
    last = next(thread.earlier(ONE_EXCHANGE), None) if words_of(thread.line.text) in _ECHOES else None
    reply = plan.replies.get(last.speaker) if last else None
    return [Respond(plan.id, reply.answer)] if last and reply and reply.source == last.message.id else []

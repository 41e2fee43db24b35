"""Whether a message starts a plan, and with what."""

import re
from datetime import timedelta
from itertools import takewhile

from astra.intents import NEW_PLAN, Change, Intent, Propose, Repeat, Respond, Say
from astra.plans import Fields, Plan
from astra.tools.local.reader import replies
from astra.tools.local.reader.labels import NOT_PLANS
from astra.tools.local.reader.lines import (
    LIKELY,
    POSSIBLE,
    SURE,
    compare,
    differences,
    held,
    only,
    same_place,
    today_if_soon,
)
from astra.tools.local.reader.thread import ONE_DAY, ONE_EXCHANGE, Thread
from astra.when import is_weekly

_CLEAR_INVITATION = 0.85
_TURNS_TO_OTHERS = re.compile(
    r"\?|https?://|\b(?:who\w*|any\w+|every\w+|y?'?all|you|u|we|us|let['’]?s|come|join)\b", re.I
)
_FAINT = 0.05
_ONE_BREATH = timedelta(minutes=5)
_FRAGMENT_WORDS = 3


def _continues(thread: Thread, plan: Plan) -> bool:
    """Whether what reads as a proposal only repeats or fills in the plan."""
    said = thread.line.fields(thread.now)
    same, other = compare(said, held(plan))
    if {"venue", "day"} <= same:
        return True
    other_activity = bool(said.activity and plan.activity and not same_place(said.activity, plan.activity))
    fresh = thread.now - plan.touched < ONE_EXCHANGE
    if other:
        return fresh and plan.carded and other == {"at"} and not other_activity
    if other_activity:
        return "venue" in same or (fresh and not held(plan).given)
    return fresh or bool(same - {"at"}) or same_place(said.activity, plan.activity)


def starts_plan(thread: Thread) -> bool:
    line, plan = thread.line, thread.plan
    said = line.fields(thread.now)
    if plan is None or not (plan.carded or thread.now - plan.touched < ONE_DAY / 4):
        # A plan has no card until somebody takes it up, so a doubtful one costs little.
        detailed = len(said.given - {"party"}) + bool(said.activity) > 1
        shapes = detailed and line.does("propose", "suggest", "set", "book") and not thread.context.called_off
        shapes = shapes and line.chance(*NOT_PLANS) < POSSIBLE
        asked = thread.message.to_astra and line.does("book") and bool(said.given)
        proposes = line.chance("propose") > max(POSSIBLE if said.given else LIKELY, line.chance(*NOT_PLANS))
        return (proposes or shapes or asked) and not (plan and _continues(thread, plan))
    if any(_continues(thread, each) for each in thread.context.plans):
        return False
    if line.chance("suggest", "set") > line.chance("propose") and compare(said, held(plan))[0] - {"at"}:
        return False
    unlike = {"venue", "day"} <= compare(said, held(plan))[1]
    return line.chance("propose") > (POSSIBLE if unlike else LIKELY)


def _with_run_up(thread: Thread) -> Fields:
    """The proposal's fields, with gaps filled from the fragments that the speaker sent just before it."""
    values = thread.line.fields(thread.now).model_dump(exclude_none=True)
    last_plan_talk = [plan.touched for plan in thread.context.plans]
    for before in takewhile(lambda each: each.speaker == thread.speaker, thread.earlier(_ONE_BREATH)):
        if len(before.line.text.split()) <= _FRAGMENT_WORDS and all(at < before.message.at for at in last_plan_talk):
            when = before.line.resolve(before.line.text, before.now, None)
            found = before.line.fields(before.now).model_copy(update={"day": when.day, "at": when.at})
            values = found.model_dump(exclude_none=True) | values
    return Fields(**values)


def _opening(thread: Thread, invites: bool) -> list[Intent]:
    line = thread.line
    fields, doubt = _with_run_up(thread), line.when(thread.now, None).doubt
    if line.does("options"):
        undecided = {name for name, kind in (("venue", "v"), ("day", "d"), ("at", "t")) if len(line.named(kind)) > 1}
        fields = fields.model_copy(update=dict.fromkeys(undecided))
    proposal = Propose(
        today_if_soon(fields, line, thread.now),
        invites=invites,
        requested=thread.message.to_astra and line.chance("book") > POSSIBLE and bool(fields.given),
        needs_booking=bool(fields.url) or line.chance("casual") < SURE,
    )
    weekly = [Repeat(NEW_PLAN)] if line.does("weekly") or any(map(is_weekly, line.named("d"))) else []
    return [proposal, *weekly, *([Say(doubt, NEW_PLAN)] if doubt else [])]


def propose(thread: Thread) -> list[Intent]:
    line = thread.line
    clear = line.chance("propose") > _CLEAR_INVITATION and line.chance(*NOT_PLANS) < POSSIBLE
    # A bare "saturday 7pm, Bar Calico" reads the same as news of a date, so it waits for somebody's yes.
    intents = _opening(
        thread, clear and (thread.message.to_astra or bool(_TURNS_TO_OTHERS.search(thread.message.text)))
    )
    new = Plan(id=NEW_PLAN, proposer=thread.speaker, touched=thread.now)
    return intents + replies.seats(thread, new, "out" if line.does("out") else None)


def take_up(thread: Thread) -> list[Intent]:
    """Somebody says "I'm in" to a message that did not read as a proposal: then it was one."""
    if thread.line.chance("in") < SURE:
        return []
    ended = [plan.touched for plan in (*thread.context.plans, *thread.context.called_off)]
    candidates = [
        before
        for before in thread.earlier(ONE_DAY / 4)
        if before.speaker != thread.speaker and all(touched < before.message.at for touched in ended)
        if before.line.chance("propose", "suggest", "set") > max(_FAINT, before.line.chance(*NOT_PLANS) / 3)
        if len(before.line.fields(before.now).given - {"party"}) > 1
    ]
    if not candidates:
        return []
    best = max(candidates, key=lambda before: before.line.chance("propose"))
    return [*_opening(best, invites=True), Respond(NEW_PLAN, "in", person=best.message.author.name)]


def revise(thread: Thread) -> list[Intent] | None:
    """An edit alters only what the message itself had set, or what is still open. None if it had set nothing."""
    for plan in thread.context.plans:
        own = {name for name, sources in plan.sources.items() if thread.message.id in sources}
        if own or plan.proposal == thread.message.id:
            new: Fields = differences(thread.line.fields(thread.now, plan), plan)
            names = {name for name in new.given if name in own or name not in plan.sources}
            return [Change(plan.id, only(new, names))] if names else []
    return None

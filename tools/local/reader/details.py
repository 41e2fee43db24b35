"""Talk about a plan's where and when: suggestions, decisions, and the yeses and noes to them."""

from typing import Literal

from astra.intents import Accept, Change, Intent, Reject, Say
from astra.plans import Fields, Plan
from astra.tools.local.reader.lines import (
    LIKELY,
    POSSIBLE,
    SURE,
    Line,
    compare,
    differences,
    held,
    only,
    today_if_soon,
    unnamed,
)
from astra.tools.local.reader.thread import ONE_DAY, ONE_EXCHANGE, Thread

Detail = Literal["venue", "day", "at"]

_REOPENING: dict[Detail, str] = {"venue": "open_venue", "day": "open_day", "at": "open_time"}
_CLEAR_COUNT = 0.9
_STILL_UP = 6
"""Messages. A change that is older than this is no longer what a bare no is about."""


def _objects(line: Line) -> bool:
    return line.does("reject") and (
        line.chance("reject") >= line.chance("accept") or bool(line.named("xv", "xd", "xt"))
    )


def _only_objects(line: Line) -> bool:
    return _objects(line) and not line.does("suggest", "set")


def _shapes(line: Line) -> bool:
    """Whether its values are put forward. They are, too, when it is surely about the plan and does nothing else."""
    otherwise = line.does("ask", "note", "in", "out", "maybe", "avail", "reject", "cancel", "doubt")
    puts_forward = line.does("suggest", "set", "propose", "accept", "book", "booked")
    return (puts_forward or (line.does("about_plan") and not otherwise)) and not line.does("options")


def _leads(thread: Thread, plan: Plan) -> bool:
    bookers = [booking.booker for booking in plan.live_bookings] + ([plan.approval.by] if plan.approval else [])
    return thread.speaker in (plan.proposer, *bookers)


def _just_changed(thread: Thread, plan: Plan) -> set[Detail]:
    """The details that the latest change set, if that is recent and came after the proposal."""
    ages = {name: thread.messages_since(plan.sources[name][-1]) for name in _REOPENING if name in plan.sources}
    recent = {name: age for name, age in ages.items() if age is not None and age < _STILL_UP}
    latest = {name for name, age in recent.items() if age == min(recent.values())}
    return {name for name in latest if plan.sources[name] != [plan.proposal] and getattr(plan, name)}


def _said(thread: Thread, plan: Plan) -> Fields:
    line = thread.line
    said = line.fields(thread.now, plan)
    if said.party and plan.at and not said.at and line.clarity("n") < _CLEAR_COUNT:
        # "Make it 8" is whichever of the hour and the head count it lies nearer to.
        at = line.resolve(line.text, thread.now, plan).at
        if at and at.hour % 12 == said.party % 12 and abs(at.hour - plan.at.hour) <= abs(said.party - plan.party):
            return said.model_copy(update={"at": at, "party": None})
    if plan.day is None and plan.at is None and thread.now - plan.touched < ONE_EXCHANGE and plan.replaced.day is None:
        return today_if_soon(said, line, thread.now)
    if line.named("s") and not line.named("t") and plan.replaced.at and "at" in _just_changed(thread, plan):
        before = plan.model_copy(update={"at": plan.replaced.at})
        if line.when(thread.now, before).at == plan.at and not line.does("suggest"):
            return said.model_copy(update={"at": plan.at})  # "ok, an hour later" repeats the shift
    return said


def _turn_down(thread: Thread, plan: Plan, said: Fields) -> list[Intent]:
    if plan.suggestion:
        return [Reject(plan.id)]
    # The change that they turn down had been taken as settled.
    changed = _just_changed(thread, plan)
    if ruled_out := thread.line.ruled_out(thread.now, plan):
        changed &= {name for each in ruled_out for name in compare(each, held(plan))[0]}
    changed -= compare(said, held(plan))[0]
    noes = {each.message.id for each in thread.earlier(ONE_DAY) if changed and _only_objects(each.line)}
    changed = {name for name in changed if plan.sources[name][-1] not in noes}  # a second no undoes no undoing
    if not changed or any(booking.details == plan.details for booking in plan.live_bookings):
        return []
    back = only(plan.replaced, {*changed, "url"} if "venue" in changed else {*changed})
    return [Change(plan.id, back, reopen=tuple(sorted(changed)))]


def _reopen(thread: Thread, plan: Plan, new: Fields) -> tuple[Detail, ...]:
    asked = (name for name, act in _REOPENING.items() if thread.line.does(act))
    return tuple(name for name in asked if getattr(plan, name) and not getattr(new, name))


def _put_forward(thread: Thread, plan: Plan, new: Fields, open_now: set[str]) -> list[Intent]:
    line, waiting = thread.line, plan.suggestion
    if new.given == {"url"} and waiting and waiting.fields.venue and not waiting.fields.url:
        # The link belongs to the place that was just suggested.
        return [Change(plan.id, waiting.fields.model_copy(update={"url": new.url}), thread.speaker != waiting.by)]
    if new.venue and plan.url and unnamed(plan) and not new.url and not line.named("xv"):
        new = new.model_copy(update={"url": plan.url})
    taken = held(plan).given | ({"url"} if plan.url and not plan.block and new.url != plan.url else set())
    overwrites = (new.given & taken) - open_now
    sure = line.chance("about_plan") > SURE and line.clarity("v", "d", "t", "s", "n") > LIKELY
    sure = sure or line.chance("accept") > SURE
    decided = line.chance("set", "booked", "book", "accept") > line.chance("suggest", "propose")
    decided = decided or ({"venue", "url"} <= new.given and "?" not in line.text.replace(str(new.url), ""))
    # A link by itself may be to anything.
    settles = sure and new.given != {"url"} and (decided or _leads(thread, plan))
    return [Change(plan.id, new, settled=not overwrites or thread.message.to_astra or settles)]


def _agrees(thread: Thread, plan: Plan, said: Fields) -> bool:
    line, waiting = thread.line, plan.suggestion
    if waiting is None or _objects(line):
        return False
    same, other = compare(said, waiting.fields)
    if same and not other and not line.does("suggest", "ask", "options"):
        return line.does("accept", "set", "booked") or (waiting.by != thread.speaker and line.does("in"))
    keeps = compare(said, held(plan))[0] & waiting.fields.given
    if other or keeps or said.party:
        return False
    return line.does("accept", "set") and (waiting.by != thread.speaker or line.does("set"))


def _vote_by_word(thread: Thread, plan: Plan) -> Fields:
    """A yes in words, just after rival suggestions have gone to a poll, is for the last of them."""
    for before in thread.earlier(ONE_DAY) if plan.poll else ():
        said = before.line.fields(before.now, plan)
        for option in plan.poll.options.values() if plan.poll and before.speaker != thread.speaker else ():
            if compare(said, option)[0]:
                return option
    return Fields()


def amend(thread: Thread, plan: Plan) -> list[Intent]:
    line, waiting = thread.line, plan.suggestion
    said = _said(thread, plan)
    if plan.poll and line.does("accept") and not said.given:
        said = _vote_by_word(thread, plan)
    new = differences(said, plan)
    shapes = _shapes(line)
    if not shapes:
        gaps = {"url"} if not plan.url and line.chance("about_plan") > POSSIBLE else set()
        new = only(new, gaps | ({"party"} if line.does("in", "out", "note") else set()))

    intents: list[Intent] = []
    open_now: set[str] = set()
    if waiting and _agrees(thread, plan, said):
        intents.append(Accept(plan.id))
        new = only(new, new.given - (waiting.fields.given - {"url"}))
    elif _objects(line) or (
        waiting and line.does("set", "suggest") and compare(said, held(plan))[0] & waiting.fields.given
    ):
        intents += _turn_down(thread, plan, said)
        open_now = {
            name for each in intents if isinstance(each, Change) for name in set(each.reopen) - each.fields.given
        }
    if reopened := _reopen(thread, plan, new):
        intents.append(Change(plan.id, Fields(), reopen=reopened))
    open_now |= {name for name, act in _REOPENING.items() if line.does(act)}
    if new.given or (new.activity and shapes):
        intents += _put_forward(thread, plan, new, open_now)
    if shapes and (doubt := line.when(thread.now, plan).doubt) and (not plan.day or line.does("suggest")):
        intents.append(Say(doubt, plan.id))
    return intents

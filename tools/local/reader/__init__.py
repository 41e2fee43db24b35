"""The local reader: from a message and its context to intents, with no key."""

from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

from astra.events import ALARM, ASTRA, Message
from astra.intents import CallOff, Change, Intent, ReportBooked, Respond
from astra.links import find_links
from astra.plans import Answer, Fields, Plan
from astra.tools.local.reader import details, replies, requests
from astra.tools.local.reader.acts import AGREEING, HEDGING, IDLE, LIKELY, REFUSING, SHAPING, SURE
from astra.tools.local.reader.context import Context
from astra.tools.local.reader.counts import booking_reference
from astra.tools.local.reader.lines import Line, read_clauses, read_line
from astra.tools.local.reader.thread import ONE_EXCHANGE, Thread, differences

__all__ = ["Context", "read", "read_answer", "says_stop", "warm_up", "worth_reading"]

_AWAKE_FOR = timedelta(hours=3)
_WAKES_ASLEEP = 0.3
_WAKES_WITH_PLAN = 0.1
_AGAINST_CHATTER = 0.85
"""Asked of a clause whose line as a whole reads as chatter."""
_FIRST_ANSWER = 0.25
"""Someone's first words after an invitation are usually an answer to it."""


def worth_reading(message: Message, context: Context) -> bool:
    """The gate in front of both tiers. Waking is not speaking."""
    if message.to_astra:
        return True
    taken_seriously = [plan for plan in context.plans if plan.carded or (plan.invites and (plan.day or plan.venue))]
    if any(message.at - plan.touched < _AWAKE_FOR for plan in taken_seriously):
        return True
    thread = Thread(message, context)
    if taken_seriously:
        return bool(find_links(message.text)) or 1 - thread.line.chance(*IDLE) > _WAKES_WITH_PLAN
    # A passing idea that nobody took up must not keep the chat awake.
    if context.plans and thread.line.act not in IDLE and thread.on_topic:
        return True
    return thread.line.chance(*SHAPING) > _WAKES_ASLEEP or bool(_take_up(thread))


def warm_up() -> None:
    """Load the models now, so that a missing one is reported at the start."""
    read_line("dinner on friday?", Context(ZoneInfo("UTC"), [], [], {}))


def says_stop(message: Message, context: Context) -> bool:
    """Quick enough to ask as a message arrives."""
    return not message.forwarded and requests.is_stop(Thread(message, context))


def read_answer(message: Message, context: Context) -> Answer | None:
    """Whether they are coming, when that is what they were asked."""
    line = Thread(message, context).line
    odds: dict[Answer, float] = {
        "in": line.chance("yes", "join"),
        "out": line.chance("leave", "object"),
        "maybe": line.chance("maybe"),
    }
    return next((answer for answer, chance in odds.items() if chance > SURE), None)


def read(message: Message, context: Context) -> list[Intent]:
    """What the message means for the plans. Nothing, when it is chatter or the reader cannot tell."""
    if message.forwarded or message.author.id in (ASTRA, ALARM) or not message.text.strip():
        return []
    thread = Thread(message, context)
    line, plan = thread.line, thread.plan
    if request := requests.read(thread):
        return [request]
    if message.edited and (revised := details.revise(thread)) is not None:
        return revised
    if line.act in SHAPING and line.confidence > LIKELY:
        intents = details.shape(thread)
    elif taken_up := _take_up(thread):
        return taken_up
    else:
        intents = _about_plan(thread, plan, _as_first_answer(thread, plan)) if plan else []
    if plan and not (line.act in SHAPING and details.is_new_plan(thread)):
        intents += _from_clauses(thread, plan, intents)
    return intents


def _as_first_answer(thread: Thread, plan: Plan) -> Line:
    line = thread.line
    invited = plan.invites and thread.speaker not in plan.replies and thread.now - plan.touched < ONE_EXCHANGE
    unclear = line.act == "chatter" or line.confidence < LIKELY
    if invited and unclear and line.chance("yes", "join") > max(_FIRST_ANSWER, 2 * line.chance(*REFUSING, *HEDGING)):
        return replace(line, act="yes", confidence=SURE)
    return line


def _take_up(thread: Thread) -> list[Intent]:
    return details.take_up(thread) if thread.line.chance("join", "join_with", "guest") > SURE else []


def _about_plan(thread: Thread, plan: Plan, line: Line) -> list[Intent]:
    reverses = line.act in (*REFUSING, *HEDGING) and thread.speaker in plan.who("in") and not thread.names_plan
    if line.confidence < (LIKELY if thread.on_topic and not reverses else 0.6):
        return []
    if line.act == "same":
        return replies.echo(thread, plan)
    if line.act in AGREEING:
        return replies.agree(thread, plan, line)
    if line.act in REFUSING:
        return replies.refuse(thread, plan, line)
    if line.act in HEDGING:
        return replies.hedge(thread, plan, line)
    if line.act == "cancel" and line.confidence > (LIKELY if thread.on_topic else SURE):
        return [CallOff(plan.id)]
    if line.act == "booked" and line.confidence > SURE and (thread.on_topic or not line.named("venue")):
        return [*details.amend(thread, plan, line), ReportBooked(plan.id, booking_reference(line.text))]
    if line.act == "unavailable" and line.confidence > SURE and thread.on_topic and not plan.live_bookings:
        other_place = "venue" in differences(line.fields(thread.now, plan), plan).given
        return [] if other_place or line.when(thread.now, plan).at else [Change(plan.id, Fields(), reopen=("venue",))]
    return []


def _from_clauses(thread: Thread, plan: Plan, found: list[Intent]) -> list[Intent]:
    """What a clause says of the speaker's seat, or of the details, when the line as a whole has not."""
    if thread.line.chance("private", "question") > LIKELY or any(isinstance(each, CallOff) for each in found):
        return []
    seated = any(isinstance(each, Respond) and each.person is None for each in found)
    changed = any(not isinstance(each, Respond) for each in found)
    extra: list[Intent] = []
    for index, clause in enumerate(read_clauses(thread.line, thread.context)):
        if clause.confidence < (_AGAINST_CHATTER if thread.line.act in IDLE else SURE):
            continue
        opens_with_yes = index == 0 and clause.act == "yes" and (thread.line.act == "ask" or thread.names_plan)
        if clause.act in ("join", "guest", "leave", "maybe") and not seated and not (changed and clause.act == "leave"):
            extra += [each for each in _about_plan(thread, plan, clause) if isinstance(each, Respond)]
            seated = True
        elif opens_with_yes and not found:
            extra += _about_plan(thread, plan, clause)
        elif clause.act in ("join_other", "leave_other") and thread.line.act != clause.act:
            extra += [each for each in _about_plan(thread, plan, clause) if each not in found]
        elif clause.act in ("change", "decide", "count") and not changed and thread.on_topic:
            extra += details.amend(thread, plan, clause)
            changed = True
    return extra

"""Talk about what, where and when: starts a plan, or changes one."""

from datetime import timedelta

from astra.events import Message
from astra.intents import NEW_PLAN, Accept, AskToBook, Change, Intent, Propose, Reject, Repeat, Respond, Say
from astra.plans import Fields, Plan
from astra.tools.local.reader.acts import PROPOSING, SHAPING, SURE
from astra.tools.local.reader.lines import Line, same_place, unnamed
from astra.tools.local.reader.thread import ONE_DAY, ONE_EXCHANGE, Thread, differences
from astra.when import is_weekly

_ONE_BREATH = timedelta(minutes=10)
_CLEAR_INVITATION = 0.8


def is_new_plan(thread: Thread) -> bool:
    """Whether a line that gives details starts a plan of its own beside the live ones."""
    line, plan = thread.line, thread.plan
    if plan is None:
        return True
    said = line.fields(thread.now)
    if not plan.carded and thread.now - plan.touched > ONE_EXCHANGE and not thread.on_topic:
        return True
    if line.act not in (*PROPOSING, "book", "suggest"):
        return False
    other_day = bool(plan.day and said.day not in (None, plan.day) and line.when(thread.now, plan).day != plan.day)
    other_venue = bool(said.venue and not unnamed(plan) and not same_place(said.venue, plan.venue))
    other_activity = bool(said.activity and plan.activity and not same_place(said.activity, plan.activity))
    other_time = bool(said.at and plan.at and said.at != plan.at)
    complete = said.venue and said.day and said.at
    if line.confidence < SURE and not complete:
        return False
    if line.act == "suggest":
        return other_day and (other_activity or (other_venue and not thread.on_topic))
    lapsed = thread.now - plan.touched > ONE_DAY / 4
    return (
        (other_day and (other_venue or other_activity or not plan.carded))
        or (other_day and lapsed and line.act != "book" and not thread.names_plan)
        or (other_activity and other_time and (other_venue or not said.venue))
        or (other_activity and lapsed and not thread.names_plan)
    )


def _with_run_up(thread: Thread, message: Message, line: Line) -> tuple[Fields, str | None]:
    """A proposal's fields and doubt, with its gaps filled from the fragments that led up to it."""
    now = message.at.astimezone(thread.context.zone)
    values, doubt = line.fields(now).model_dump(exclude_none=True), line.when(now, None).doubt
    latest_plan_talk = max((plan.touched for plan in thread.context.plans), default=None)
    for before, fragment in thread.earlier():
        spent = latest_plan_talk is not None and before.at <= latest_plan_talk
        if spent or before.id == message.id or not timedelta(0) <= message.at - before.at <= _ONE_BREATH:
            continue
        if fragment.chance(*SHAPING, "ask") > 0.3 and fragment.brief and not before.forwarded:
            values = fragment.fields(now).model_dump(exclude_none=True) | values
    if "at" in line.fields(now).model_dump(exclude_none=True):
        values["at"] = line.when(now, Plan(id="", proposer="", touched=now, activity=values.get("activity"))).at
    return Fields(**values), doubt


def propose(thread: Thread) -> list[Intent]:
    line = thread.line
    fields, doubt = _with_run_up(thread, thread.message, line)
    requested = thread.message.to_astra and line.chance("book") > 0.25
    parts = len(fields.given - {"party"}) + bool(fields.activity)
    # A lone name or day starts nothing; if more follows, it is picked up as part of the run-up.
    inviting = line.act in (*PROPOSING, "book") and line.confidence > SURE
    anchored = fields.activity or fields.day or (parts > 1 and line.brief)
    needed = 1 if inviting and line.brief else 2 if line.confidence > SURE or line.act in PROPOSING else 3
    if not (parts if requested else anchored and parts >= needed):
        return []
    proposal = Propose(
        fields,
        invites=line.chance(*PROPOSING, "book") > _CLEAR_INVITATION,
        requested=requested,
        needs_booking=bool(fields.url) or line.chance("propose_casual") < 0.6,
    )
    intents: list[Intent] = [proposal, Repeat(NEW_PLAN)] if is_weekly(line.text) else [proposal]
    return [*intents, Say(doubt, NEW_PLAN)] if doubt else intents


def revise(thread: Thread) -> list[Intent] | None:
    """An edit alters only what the message itself had set, or what is still open. None if it had set nothing."""
    for plan in thread.context.plans:
        own = {name for name, sources in plan.sources.items() if thread.message.id in sources}
        if own or plan.proposal == thread.message.id:
            new = differences(thread.line.fields(thread.now, plan), plan)
            names = {name for name in new.given if name in own or name not in plan.sources}
            return [Change(plan.id, Fields(**new.model_dump(include=names)))] if names else []
    return None


def take_up(thread: Thread) -> list[Intent]:
    """Somebody says "I'm in" to a message that did not read as a proposal: then it was one."""
    for message, line in thread.earlier():
        if thread.now - message.at > ONE_DAY / 4 or any(plan.touched >= message.at for plan in thread.context.plans):
            break
        if message.author.id != thread.speaker and line.chance(*SHAPING, "ask") > 0.2 and not message.forwarded:
            fields, _ = _with_run_up(thread, message, line)
            known = any(fields.day == plan.day or same_place(fields.venue, plan.venue) for plan in thread.context.plans)
            if fields.day and (fields.activity or fields.at) and not known:
                return [Propose(fields, invites=True), Respond(NEW_PLAN, "in", person=message.author.name)]
    return []


def matches(said: Fields, waiting: Fields) -> bool:
    """Whether the line names something of the suggestion, and nothing against it."""
    shared = said.given & waiting.given
    return bool(shared) and all(
        same_place(said.venue, waiting.venue) if name == "venue" else getattr(said, name) == getattr(waiting, name)
        for name in shared
    )


def _leads(thread: Thread, plan: Plan) -> bool:
    bookers = [booking.booker for booking in plan.live_bookings] + ([plan.approval.by] if plan.approval else [])
    return thread.speaker in (plan.proposer, *bookers)


def _overwrites(new: Fields, plan: Plan) -> set[str]:
    held = {"venue": not unnamed(plan), "url": plan.url and not plan.block, "day": plan.day, "at": plan.at}
    return {name for name in new.given if held.get(name)}


def amend(thread: Thread, plan: Plan, line: Line) -> list[Intent]:
    said, doubt = line.fields(thread.now, plan), line.when(thread.now, plan).doubt
    new = differences(said, plan)
    if line.act not in (*PROPOSING, "suggest", "book"):
        new = new.model_copy(update={"activity": None})
    if line.act in ("suggest", "change") and not thread.message.to_astra and (new.party or 0) < plan.heads:
        new = new.model_copy(update={"party": None})
    if new.venue and plan.url and unnamed(plan) and not new.url and line.act not in ("change", "decide"):
        new = new.model_copy(update={"url": plan.url})
    overwrites = _overwrites(new, plan) - ({"url"} if new.url == plan.url else set())

    intents: list[Intent] = []
    waiting = plan.suggestion
    if waiting and new.given == {"url"} and waiting.fields.venue and not waiting.fields.url:
        # The link belongs to the place that was just suggested.
        return [
            Change(plan.id, waiting.fields.model_copy(update={"url": new.url}), settled=thread.speaker != waiting.by)
        ]
    if (
        waiting
        and waiting.by != thread.speaker
        and (matches(said, waiting.fields) or (line.act == "decide" and not said.given))
    ):
        intents.append(Accept(plan.id))
        new = new.model_copy(update=dict.fromkeys(waiting.fields.given & new.given - {"url"}))
        overwrites = set()
    elif waiting and said.given & waiting.fields.given and not new.given:
        intents.append(Reject(plan.id))

    if new.given or new.activity:
        decided = line.act in ("decide", "count", "booked") or _leads(thread, plan)
        bare_link = overwrites == {"url"} and new.given == {"url"} and line.act == "suggest"
        # A name in lower case may be any noun, and a link by itself may be to anything.
        doubtful = bare_link or (new.venue and new.venue.islower() and not new.url and line.act != "decide")
        settled = not overwrites or thread.message.to_astra or (decided and not doubtful)
        intents.append(Change(plan.id, new, settled=settled))
        gets_wish = settled
    else:
        gets_wish = thread.on_topic and line.act != "count" and "?" not in line.text
    # Whoever fills in the plan, or says its time back, is taking part in it.
    if gets_wish and thread.speaker not in plan.replies and said.given & {"venue", "day", "at"}:
        intents.append(Respond(plan.id, "in"))
    if doubt and not (plan.day and line.act not in ("change", "decide", "book")):
        intents.append(Say(doubt, plan.id))
    if is_weekly(line.text) and not plan.weekly and _leads(thread, plan):
        intents.append(Repeat(plan.id))
    if line.act == "book":
        intents.append(AskToBook(plan.id))
    return intents


def shape(thread: Thread) -> list[Intent]:
    line, plan = thread.line, thread.plan
    if plan is None or is_new_plan(thread):
        return propose(thread)
    said = line.fields(thread.now, plan)
    fills_gap = bool(said.given) and not _overwrites(differences(said, plan), plan)
    worded = len(line.without_values.split()) > 2
    if line.act in ("suggest", "count") and not thread.on_topic and not (fills_gap and (worded or said.venue)):
        return []
    if line.confidence < SURE and not (thread.on_topic and fills_gap) and not thread.message.to_astra:
        return []
    return amend(thread, plan, line)

"""What people ask of Astra itself."""

import re
from contextlib import suppress

from astra.cities import city_in
from astra.commands import REMINDER_USAGE, UNKNOWN_CITY, alarm_intent
from astra.conduct import GREETING_KEY
from astra.intents import AskVenue, Explain, Help, Hush, Intent, RefusedError, Say, SetCity, SetMode, Stop, Summarise
from astra.tools.local.reader.acts import LIKELY, SURE
from astra.tools.local.reader.thread import Thread
from astra.when import when_spans

_HALTS = 0.25
"""Low, because stopping by mistake costs only a tap."""
_REQUESTS: dict[str, tuple[Intent, float]] = {
    "quiet": (Hush(), LIKELY),
    "speak_up": (Hush(muted=False), LIKELY),
    "help": (Help(), LIKELY),
    "why": (Explain(), LIKELY),
    "ask_first": (SetMode("ask"), LIKELY),
    "auto": (SetMode("auto"), SURE),
}


def is_stop(thread: Thread) -> bool:
    line = thread.line
    under_way = any(plan.is_under_way for plan in thread.context.plans)
    if not thread.message.to_astra:
        return under_way and line.chance("stop") > SURE
    protests = under_way and line.chance("stop", "object") > LIKELY
    return protests or line.chance("stop") > max(_HALTS, line.chance("quiet"))


def read(thread: Thread) -> Intent | None:
    line, message = thread.line, thread.message
    if is_stop(thread):
        return Stop()
    if line.chance("check") > (LIKELY if message.to_astra else SURE):
        return AskVenue(thread.plan.id if thread.plan else None, line.fields(thread.now, thread.plan))
    if not message.to_astra:
        return None
    if message.reply_to == GREETING_KEY or line.act == "city":
        if city := city_in(message.text):
            return SetCity(city.name, city.zone)
        if line.act == "city" or (line.brief and line.named("venue") and not when_spans(message.text)):
            return Say(UNKNOWN_CITY)
    if line.act in _REQUESTS and line.confidence > _REQUESTS[line.act][1]:
        return _REQUESTS[line.act][0]
    if line.act == "remind" and line.confidence > LIKELY:
        with suppress(RefusedError):
            return alarm_intent(re.sub(r"(?is)^.*?\b(?:remind|reminder|ping|nudge)\b", "", message.text), thread.now)
        return Say(f"/remind lists the reminders. {REMINDER_USAGE}")
    return Summarise() if line.chance("summary", "ask") > LIKELY else None

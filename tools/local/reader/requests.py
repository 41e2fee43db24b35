"""What people ask of Astra itself."""

import re
from contextlib import suppress

from astra.cities import city_in
from astra.commands import alarm_intent
from astra.conduct import GREETING_KEY
from astra.intents import AskVenue, Explain, Hush, Intent, RefusedError, Say, SetCity, SetMode, Stop, Summarise
from astra.tools.local.reader.acts import LIKELY, SURE
from astra.tools.local.reader.thread import Thread

_HALTS = 0.25
"""Low, because stopping by mistake costs only a tap."""
_REQUESTS: dict[str, tuple[Intent, float]] = {
    "quiet": (Hush(), LIKELY),
    "speak_up": (Hush(muted=False), LIKELY),
    "why": (Explain(), LIKELY),
    "ask_first": (SetMode("ask"), LIKELY),
    "auto": (SetMode("auto"), SURE),
}


def is_stop(thread: Thread) -> bool:
    line = thread.line
    if thread.message.to_astra:
        return line.chance("stop") > max(_HALTS, line.chance("quiet"))
    return any(plan.is_under_way for plan in thread.context.plans) and line.chance("stop") > SURE


def read(thread: Thread) -> Intent | None:
    line, message = thread.line, thread.message
    if is_stop(thread):
        return Stop()
    if line.chance("check") > (LIKELY if message.to_astra else SURE):
        return AskVenue(thread.plan.id if thread.plan else None, line.fields(thread.now, thread.plan))
    if not message.to_astra:
        return None
    if (message.reply_to == GREETING_KEY or line.act == "city") and (city := city_in(message.text)):
        return SetCity(city.name, city.zone)
    if line.act in _REQUESTS and line.confidence > _REQUESTS[line.act][1]:
        return _REQUESTS[line.act][0]
    if line.act == "remind" and line.confidence > LIKELY:
        with suppress(RefusedError):
            return alarm_intent(re.sub(r"(?is)^.*?\b(?:remind|reminder|ping|nudge)\b", "", message.text), thread.now)
        return Say("Tell me when as well, as in “remind us friday 5pm to bring cash”.")
    return Summarise() if line.chance("summary", "ask") > LIKELY else None

"""What people ask of Astra itself."""

import re
from contextlib import suppress

from astra.cities import city_in
from astra.commands import REMINDER_USAGE, UNKNOWN_CITY, alarm_intent
from astra.conduct import GREETING_KEY
from astra.intents import AskVenue, Explain, Help, Hush, Intent, RefusedError, Say, SetCity, SetMode, Stop, Summarise
from astra.tools.local.reader.labels import OF_ASTRA
from astra.tools.local.reader.lines import LIKELY, POSSIBLE, SURE
from astra.tools.local.reader.thread import Thread

NEEDS_A_MODEL = "I can only answer that with a language model, and I am working without one. See /help."
ONLY_ENGLISH = "Without a language model I can read only English. The buttons and commands still work: see /help."

_REQUESTS: dict[str, tuple[Intent, float]] = {
    "quiet": (Hush(), LIKELY),
    "speak_up": (Hush(muted=False), LIKELY),
    "help": (Help(), LIKELY),
    "why": (Explain(), POSSIBLE),
    "ask_first": (SetMode("ask"), LIKELY),
    "auto": (SetMode("auto"), SURE),
}


def is_stop(thread: Thread) -> bool:
    """The bar is low, because stopping by mistake costs only a tap."""
    line = thread.line
    under_way = any(plan.is_under_way for plan in thread.context.plans)
    if not thread.message.to_astra:
        return under_way and line.chance("stop") > LIKELY
    protests = under_way and line.does("stop", "reject")
    return protests or line.chance("stop") > max(POSSIBLE, line.chance("quiet"), line.chance("cancel"))


def in_other_language(thread: Thread) -> list[Intent]:
    if is_stop(thread):
        return [Stop()]
    return [Say(ONLY_ENGLISH)] if thread.message.to_astra else []


def read(thread: Thread) -> Intent | None:
    line, message = thread.line, thread.message
    if is_stop(thread):
        return Stop()
    if line.chance("check") > (max(LIKELY, line.chance("book")) if message.to_astra else SURE):
        return AskVenue(thread.plan.id if thread.plan else None, line.fields(thread.now, thread.plan))
    if not message.to_astra:
        return None
    act = max(OF_ASTRA, key=line.chance)
    says_city = act == "city" and line.chance(act) > POSSIBLE
    if (says_city or message.reply_to == GREETING_KEY) and (city := city_in(message.text)):
        return SetCity(city.name, city.zone)
    if says_city and line.chance("city") > SURE and "?" not in message.text:
        return Say(UNKNOWN_CITY)
    if act in _REQUESTS and line.chance(act) > _REQUESTS[act][1]:
        return _REQUESTS[act][0]
    if line.does("remind"):
        with suppress(RefusedError):
            return alarm_intent(re.sub(r"(?is)^.*?\b(?:remind|reminder|ping|nudge)\b", "", message.text), thread.now)
        return Say(f"/remind lists the reminders. {REMINDER_USAGE}")
    return Summarise() if line.does("summary", "ask") else None

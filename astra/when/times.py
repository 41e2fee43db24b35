"""Finds the clock times that a text names, and shifts such as "an hour later"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import time, timedelta

from astra.when.words import NUMBER, NUMBERS, TAKEN, Scanner, number

_HOUR = rf"(?P<hour>[01]?\d|2[0-3]|{'|'.join(list(NUMBERS)[:12])})"
_START = r"(?:(?<![\w£$€#+:/])|(?<=\x00T))(?<!\d[.,])"
_HALF = r"(?:[\s.]?(?P<half>[ap])(?:\.?|\s\.\s)m\b\.?|(?P<short>[ap])\b)"
_EARLIER = ("earlier", "early", "sooner", "forward", "up", "prepone", "pull")
_ISH = r"(?:\s?-?ish)?"
_LENGTH = rf"""(?:(?P<half_hour>half\s+(?:an\s+)?h(?:ou)?r)|(?P<quarter>(?:a\s+)?quarter\s+of\s+an\s+hour)
    |(?P<hours>an?|\d\.5|{NUMBER})\s?(?:hours?|hrs?|h)(?P<and_half>\s+and\s+a\s+half)?
    |(?P<minutes>{NUMBER})\s?(?:minutes?|mins?|m))\b"""

# A number by itself is a time only between words that times stand between.
_FIRMLY_BEFORE = re.compile(r"(?:\b(?:at|around|abt|circa)|@|~)\s*$", re.IGNORECASE)
_BEFORE = re.compile(
    rf"""(?:^|[,.!?;(\n{TAKEN}–—-]|\b(?:about|say|from|after|to|til+|until|by|do|it|its|it['’]s|is|still|or|not|of|maybe
    |like|ok|okay|so|then|but|and|try|prefer|rather|meant?|keep|with|only|actually|yes|yeah|yep|sure|said|thinking
    |night|evening|morning|afternoon|dinner|lunch|brunch|breakfast|drinks))\s*$""",
    re.IGNORECASE | re.VERBOSE,
)
_AFTER = re.compile(
    rf"""\s*(?:$|[^\w\s%/°'’"+]|{TAKEN}|(?:at|on|in|then|instead|works?|is|it|ok|okay|sharp|for|if|please|pls|plz|tho
    |though|or|and|but|to|so|not|would|sounds|suits|fine|good|better|too|onwards?|anyone|who|this|next|as|rather|maybe
    |now|also|can|from|til+|until|same)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_COUNTED = re.compile(
    r"""\s*(?:%|°|/|(?:of|people|ppl|pax|persons?|guests?|adults?|kids?|friends?|more|each|quid|bucks|dollars|pounds
    |euros|min(?:ute)?s?|hours?|days?|weeks?|months?|years?|km|miles|stars?|degrees
    |(?:\w+\s+){1,2}(?:street|st|road|rd|lane|avenue|ave))\b)""",
    re.IGNORECASE | re.VERBOSE,
)

# "7" is whichever seven o'clock lies nearer to the usual hour.
_PART_OF_DAY = {r"morning": 7.0, r"afternoon|arvo": 15.0, r"evening|night|tonight|tonite": 20.0}
_MEALS = {r"breakfast|brekkie|brekky|sunrise": 8.0, r"brunch|morning tea": 11.0, r"lunch": 13.0, r"dinner|supper": 19.5}
_OUTINGS = {
    r"drinks?|pub|pints?|beers?|cocktails?|bar|karaoke|party|gig|club|clubbing|movie|film|cinema|jazz|comedy|concert"
    r"|quiz|trivia|ghost|dancing|salsa|rave|theat(?:re|er)|stargazing|wine": 20.0,
    r"coffee|hike|hiking|walk|run|parkrun|golf|yoga|swim|dim sum|yum cha|market|surf(?:ing)?|ride|cycle|cycling|picnic"
    r"|kayak(?:ing)?|beach|zoo|museum|pancakes|fishing|playground|soft play": 12.0,
}
ANY_HOUR = 15.75
_SPORT = r"pickleball|tennis|padel|badminton|squash|football|futsal|cricket|climbing|gym|basketball|volleyball"
_WEEKEND = r"sat(?:urday)?|sun(?:day)?"


@dataclass(frozen=True)
class TimeMention:
    start: int
    end: int
    minutes: int
    """Since midnight, or since either twelve o'clock when not `exact`."""
    exact: bool
    rank: int = 1
    """A bare number yields to anything that is plainly a time."""


@dataclass(frozen=True)
class Shift:
    start: int
    end: int
    by: timedelta
    from_now: bool = False


def _clock(match: re.Match[str], *, offset: int = 0, rank: int = 1, literal: bool = False) -> TimeMention:
    parts = match.groupdict()
    hour, minute = number(parts["hour"]), number(parts.get("minute") or "0")
    half = (parts.get("half") or parts.get("short") or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    exact = literal or bool(half) or hour > 12 or parts["hour"].startswith("0")
    return TimeMention(*match.span(), (hour * 60 + minute + offset) % (1440 if exact else 720), exact, rank)


def _length(match: re.Match[str]) -> timedelta:
    if hours := match["hours"]:
        return timedelta(hours=(float(hours) if "." in hours else number(hours)) + (0.5 if match["and_half"] else 0))
    return timedelta(minutes=30 if match["half_hour"] else 15 if match["quarter"] else number(match["minutes"]))


def find_shifts(scanner: Scanner) -> Iterator[Shift]:
    for pattern in (
        rf"\b{_LENGTH}\s+(?P<way>later|earlier|sooner)\b",
        rf"\b(?:start|go|meet|come|do\s+it|make\s+it)\s+{_LENGTH}\s+(?P<way>early|late)\b",
        rf"""\b(?P<verb>push|move|bump|delay|shift|bring|put|knock|pull|slide|postpone|prepone)\w*\s+
        (?:(?:it|this|things|everything|the\s+\w+|dinner|lunch)\s+)?
        (?:(?P<way>back|forward|up|out)\s+)?(?:by\s+)?{_LENGTH}(?:\s+(?P<trailing>back|forward)\b)?""",
        rf"\b(?P<way>later|earlier|sooner|back|forward)\s+by\s+{_LENGTH}",
    ):
        for match in scanner.take(pattern):
            parts = match.groupdict()
            way = (parts["way"] or parts.get("trailing") or parts.get("verb") or "").lower()
            yield Shift(*match.span(), _length(match) * (-1 if way in _EARLIER else 1))
    for match in scanner.take(r"(?<![\w:.])(?P<minutes>15|20|30|40|45)\s+(?P<way>later|earlier|sooner)\b"):
        yield Shift(*match.span(), timedelta(minutes=int(match["minutes"]) * (-1 if match["way"] in _EARLIER else 1)))
    for pattern in (rf"\b(?:in\s+)?{_LENGTH}\s+from\s+now\b", rf"\bin\s+(?:(?:about|like|around)\s+)?{_LENGTH}"):
        for match in scanner.take(pattern):
            yield Shift(*match.span(), _length(match), from_now=True)


def find_times(scanner: Scanner, *, after_iso_date: bool) -> Iterator[TimeMention]:
    for match in scanner.take(r"\b(?:12\s?)?(?:noon|midday|(?P<night>midnight))\b"):
        yield TimeMention(*match.span(), 0 if match["night"] else 720, exact=True)
    for match in scanner.take(
        rf"""\b(?:half(?:[\s-]+past)?|(?P<by>(?:a\s+)?quarter|twenty|fifteen|ten|five|[12][05])(?:\s+min(?:ute)?s?)?
        \s+(?P<way>past|to|before))
        [\s-]+{_HOUR}\b(?![:.]\d){_HALF}?{_ISH}(?!\s*(?:people|pax|of\s+us))"""
    ):
        by = (match["by"] or "30").lower()
        minutes = 15 if "quarter" in by else number(by)
        yield _clock(match, offset=-minutes if (match["way"] or "").lower() in ("to", "before") else minutes)
    # Of "7-9pm" only the start matters, and the end lends it am or pm.
    for match in scanner.take(
        rf"{_START}(?P<hour>1[0-2]|[1-9])(?:[:.](?P<minute>[0-5]\d))?\s?[-–]\s?(?P<end>1[0-2]|[1-9])(?:[:.][0-5]\d)?{_HALF}"
    ):
        crosses_twelve = int(match["hour"]) % 12 > int(match["end"]) % 12
        yield _clock(match, offset=720 if crosses_twelve else 0)
    for pattern in (
        rf"{_START}{_HOUR}(?:[:. ]?(?P<minute>[0-5]\d)(?::[0-5]\d)?)?{_ISH}{_HALF}{_ISH}",
        rf"{_START}{_HOUR}[:.h](?P<minute>[0-5]\d)(?::[0-5]\d)?{_ISH}\b(?!\s*(?:%|each|quid|bucks|pp|per)\b|\.\d)",
        rf"{_START}(?<!for\s)(?P<hour>1\d|2[0-3])\s?(?:h|hr|uhr)\b",
        rf"{_START}{_HOUR}(?=\s+(?:in\s+the\s+(?:morning|afternoon|evening)|at\s+night)\b)",
        rf"{_START}{_HOUR}[\s-](?P<minute>thirty|fifteen|forty[\s-]five|30|15|45)\b{_HALF}?(?!\s*min)",
        rf"{_START}{_HOUR}(?P<minute>[0-5][05])?(?:\s?-?ish|\s?o['’]?\s?clock)\b(?!\s*(?:people|pax|of\s+us))",
    ):
        for match in scanner.take(pattern):
            yield _clock(match, literal=after_iso_date)
    text = scanner.text
    for match in re.finditer(rf"{_START}{_HOUR}(?P<minute>15|30|45|(?<=\d\d)00)?\b(?![.,:]\d)", text, re.IGNORECASE):
        before, after = text[max(0, match.start() - 30) : match.start()], text[match.end() :]
        if _COUNTED.match(after) or (match["hour"] == "0" and not match["minute"]):
            continue
        if match["hour"].istitle() and re.match(r" [A-Z][a-z]", after):
            continue  # a name, such as Five Guys
        firm = _FIRMLY_BEFORE.search(before)
        could_be_hour = match["minute"] or (number(match["hour"]) <= 12 and match["hour"].lower() != "one")
        if firm or (_BEFORE.search(before) and _AFTER.match(after) and (could_be_hour or match[0] == text.strip())):
            yield _clock(match, rank=1 if firm else 0)


def usual_hour(text: str, activity: str | None, at: time | None) -> float:
    def lookup(table: dict[str, float], where: str) -> float | None:
        return next((hour for words, hour in table.items() if re.search(rf"\b(?:{words})\b", where, re.I)), None)

    return (
        lookup(_PART_OF_DAY | _MEALS, text)
        or (at and at.hour + at.minute / 60)
        or lookup(_PART_OF_DAY | _MEALS | _OUTINGS, f"{activity or ''} {text}")
        or (lookup({_WEEKEND: 1}, text) and lookup({_SPORT: 14.5}, f"{activity or ''} {text}"))
        or ANY_HOUR
    )


def wall_time(mention: TimeMention, usual: float) -> time:
    minutes = mention.minutes
    # Friends do not meet before six in the morning without saying so.
    if not mention.exact and ((minutes < 360 and usual > 7) or minutes / 60 + 6 <= usual or minutes < 60):
        minutes += 720
    return time(*divmod(minutes, 60))


def usual_start(activity: str | None) -> time:
    hour = usual_hour("", activity, None)
    return time(19 if hour == ANY_HOUR else int(hour))

"""Puts parameters in place of one booking's day, time, party and contact details."""

import re
from collections.abc import Mapping

from astra.tools.browser.reading.notation import CLOCK, ISO, NUMERIC, head_counts_in

# For each facet, its parts, and the parameters that vary each part.
PARTS: dict[str, dict[str, tuple[str, ...]]] = {
    "party": {"party": ("party",)},
    "date": {"year": ("year", "yy", "weekday", "wday"), "mm": ("month", "mon", "mm", "m"), "day": ("day", "dd")},
    "time": {"hour12": ("hour", "hh", "hour12", "hh12"), "minute": ("minute",), "AM": ("hour", "hh", "AM", "am")},
}
WORD = re.compile(r"\{\w+\}|\d+|[^\W\d]+")
FIELD_PARTS = {
    "party": ("party",),
    "day": ("day", "dd", "th"),
    "month": ("month", "mon", "m", "mm", "year"),
    "year": ("year", "yy"),
    "hour": ("hour", "hh", "hour12", "hh12", "AM", "am"),
    "minute": ("minute",),
    "meridiem": ("AM", "am"),
}


def without_personal(text: str, values: Mapping[str, str]) -> str:
    for key, value in sorted(values.items(), key=lambda entry: -len(entry[1])):
        if len(value) > 1:
            text = re.sub(rf"(?<![\w{{]){re.escape(value)}(?![\w}}])", f"{{{key}}}", text, flags=re.I)
    return text


def templated(text: str, kind: str | None, table: Mapping[str, str]) -> str:
    """`kind` is what the text is known to set. A number that could stand for two things is left as it is."""

    def swap(text: str, *keys: str) -> str:
        names = {table[key]: f"{{{key}}}" for key in reversed(keys)}
        return WORD.sub(lambda word: names.get(word[0], word[0]), text)

    def clock(found: re.Match[str]) -> str:
        hours = ("hour12", "hh12") if found["half"] else ("hh", "hour", "hour12")
        if found["hour"] not in (table[key] for key in hours) or (found["minute"] or "00") != table["minute"]:
            return found[0]
        rest = found[0].removeprefix(found["hour"]).replace(table["minute"], "{minute}", 1)
        return swap(found["hour"], *hours) + swap(rest, "AM", "am")

    def numeric(found: re.Match[str]) -> str:
        is_padded = all(len(number) > 1 for number in re.findall(r"\d+", found[0]))
        keys = ("year", "dd", "mm", "yy") if is_padded else ("year", "day", "m", "yy")
        is_clear = found.re is ISO or len({int(table[key]) for key in keys}) == len(keys)
        if found.re is ISO and found[0] == "{year}-{mm}-{dd}".format_map(table):
            return "{year}-{mm}-{dd}"
        return swap(found[0], *keys) if is_clear and found.re is not ISO else found[0]

    text = CLOCK.sub(clock, NUMERIC.sub(numeric, ISO.sub(numeric, text)))
    if kind in FIELD_PARTS:
        return swap(text, *FIELD_PARTS[kind])
    if kind == "date" or {table["month"], table["mon"]} & set(WORD.findall(text)):
        is_numeric = bool(NUMERIC.search(text) or ISO.search(text))
        return text if is_numeric else swap(text, "weekday", "wday", "month", "mon", "year", "day", "dd", "th")
    if head_counts_in(text) == [int(table["party"])]:
        return swap(text, "party")
    if text.isdigit() and table["party"] != table["day"]:
        return swap(text, "party", "day")
    return text

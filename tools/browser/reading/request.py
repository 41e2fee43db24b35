"""What a request that is about to leave says of the booking. It is the last word, whatever the page showed."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from urllib.parse import parse_qsl, urlsplit

from astra.tools.browser.reading.form import Table
from astra.tools.browser.reading.notation import HEADS, Dates
from astra.tools.browser.reading.statements import either_half

KEYS = {
    "date": re.compile(r"((booking|reservation|res|visit|start|selected) )?(date|day|datum|start|when|date ?time)"),
    "time": re.compile(r"((booking|reservation|res|visit|start|selected) )?(time|slot|start|when|date ?time)"),
    "party": re.compile(
        rf"((num|number|no|nb)( of)? )?({HEADS}|party|party ?size|group size|head ?count|heads)( count)?"
    ),
}
SIZE = re.compile(rf"\b({HEADS}|party|group|qty|quantity|size|count|num|amount|places|spots|tickets|anzahl)\b")
NO_SIZE = re.compile(r"\b(id|type|page|child\w*|(lane|room|court|game|hour|night|step)s?)\b")
CONSENT = re.compile(r"marketing|newsletter|subscribe|promotions|\bopt ?in\b|mailing|\boffers\b")
REVERSED = re.compile(r"\b(no|not|out|optout|unsubscribe|decline|text|label|shown?|id|version|source)\b")
ASIDE = re.compile(
    r"\b(end|until|to|from|min|max|last|first|now|expir\w*|duration|length|created|loaded|offset|month)\b"
)
WHOLE_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([T ]\d\d:\d\d(:00)?)?")
WHOLE_TIME = re.compile(r"(\d{4}-\d\d-\d\d[T ])?(1\d|2[0-3]):[0-5][05](:00)?|\d\d?:[0-5][05] ?[ap]m", re.I)
ZONED = re.compile(r"\dT\d.*(Z|[+-]\d\d:?\d\d)$")

Entries = list[tuple[str, str]]


def entries_of(url: str, body: str) -> Entries:
    """Each name, as lower-case words, and its value, from the query and from a form's or a JSON body."""
    found = parse_qsl(urlsplit(url).query)
    found += re.findall(r'; name="(.*?)"\r\n\r\n(.*?)\r\n', body) or parse_qsl(body)
    with suppress(ValueError, RecursionError):
        found += _leaves("", json.loads(body))
    return [(_words(name), value) for name, value in found]


def _leaves(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(key, inner)
    elif not isinstance(value, list):
        yield name, str(value)


def _words(name: str) -> str:
    last = re.split(r"[\[.$]", name.removesuffix("[]"))[-1]
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", last).lower()))


def consents(entries: Entries) -> bool:
    last = dict(entries)  # a hidden "0" often comes before the box's own value
    return any(
        CONSENT.search(name) and not REVERSED.search(name) and value.lower() in ("1", "on", "true", "yes", "y")
        for name, value in last.items()
    )


def contradictions(entries: Entries, wanted: Table, dates: Dates, ids: Collection[str]) -> list[str]:
    """The facets that the request gives, and never as wanted."""
    read = readings(entries, dates, ids)
    return [facet for facet, values in read.items() if values and getattr(wanted, facet) not in values]


def other_sizes(entries: Entries, wanted: Table) -> bool:
    """Whether a small number goes under a name that could mean the party, and none such is the party's size."""
    named = [value for name, value in entries if SIZE.search(name) and not (NO_SIZE.search(name) or ASIDE.search(name))]
    sizes = {int(value) for value in named if re.fullmatch(r"[1-9]|1\d", value)}
    return bool(sizes) and wanted.party not in sizes


def readings(entries: Entries, dates: Dates, ids: Collection[str]) -> dict[str, list[object]]:
    """All that the request may give for each facet. `ids` stand for a choice and are no head count."""
    given = {
        facet: [value for name, value in entries if key.fullmatch(name) and not ZONED.search(value)]
        for facet, key in KEYS.items()
    }
    unnamed = [value for name, value in entries if not ASIDE.search(name)]
    # Whatever it is called, a value that is all date or all time is likely to be the booking's.
    given["date"] = given["date"] or [
        value
        for value in unnamed
        if WHOLE_DATE.fullmatch(value) and min(dates.readings(value), default=date.min) > (dates.today or date.max)
    ]
    given["time"] = given["time"] or [value for value in unnamed if WHOLE_TIME.fullmatch(value)]
    read: dict[str, list[object]] = {
        "date": [day for value in given["date"] for day in dates.readings(value)],
        "time": [moment for value in given["time"] for moment in either_half(value.replace("T", " "))],
        "party": [int(value) for value in given["party"] if re.fullmatch(r"[1-9]\d?", value) and value not in ids],
    }
    if any(value.lower() == "pm" for _, value in entries):
        read["time"] += [moment for value in given["time"] for moment in either_half(f"{value} pm")]
    return read

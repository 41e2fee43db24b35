"""What a request that is about to leave says of the booking. It is the last word, whatever the page showed."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from astra.tools.browser.reading.form import Table
from astra.tools.browser.reading.notation import HEADS, Dates
from astra.tools.browser.reading.statements import either_half

KEYS = {
    "date": re.compile(r"((booking|reservation|res|visit|start|selected) )?(date|day|datum|start|when|date ?time)"),
    "time": re.compile(r"((booking|reservation|res|visit|start|selected) )?(time|slot|start|when|date ?time)"),
    "party": re.compile(rf"((num|number|no|nb)( of)? )?({HEADS}|party|party ?size|group size)( count)?"),
}
CONSENT = re.compile(r"marketing|newsletter|subscribe|promotions|\bopt ?in\b|mailing|\boffers\b")
REVERSED = re.compile(r"\b(no|not|out|optout|unsubscribe|decline|text|label|shown?|id|version|source)\b")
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
    """The facets that the request gives, and never as wanted. `ids` stand for a choice and are no head count."""
    given = {
        facet: [value for name, value in entries if key.fullmatch(name) and not ZONED.search(value)]
        for facet, key in KEYS.items()
    }
    read: dict[str, list[object]] = {
        "date": [day for value in given["date"] for day in dates.readings(value)],
        "time": [moment for value in given["time"] for moment in either_half(value.replace("T", " "))],
        "party": [int(value) for value in given["party"] if re.fullmatch(r"[1-9]\d?", value) and value not in ids],
    }
    if any(value.lower() == "pm" for _, value in entries):
        read["time"] += [moment for value in given["time"] for moment in either_half(f"{value} pm")]
    return [facet for facet, values in read.items() if values and getattr(wanted, facet) not in values]

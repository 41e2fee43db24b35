"""Booking sites whose terms bar automation. Astra never opens one: a person gets its link, filled in."""

import re
from datetime import datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

OPENTABLE = re.compile(r"(^|\.)opentable\.(com?\.)?[a-z]{2,3}\.?$", re.I)
RESY = re.compile(r"(^|\.)resy\.com\.?$", re.I)


def barred_name(host: str | None) -> str | None:
    return "OpenTable" if OPENTABLE.search(host or "") else "Resy" if RESY.search(host or "") else None


def prefilled(url: str, start: datetime, party: int) -> str:
    parts = urlsplit(url)
    wanted = {"date": f"{start:%Y-%m-%d}", "seats": str(party)}
    if barred_name(parts.hostname) == "OpenTable":
        wanted = {"covers": str(party), "dateTime": f"{start:%Y-%m-%dT%H:%M}"}
    kept = [(key, value) for key, value in parse_qsl(parts.query) if key.lower() not in map(str.lower, wanted)]
    return parts._replace(query=urlencode([*kept, *wanted.items()], safe=":")).geturl()

"""Telegram Desktop's export of one chat, result.json."""

import json
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from astra.errors import BadInputError
from astra.events import Message, Person

EXPORT_AGAIN = "export the one chat again from Telegram Desktop as JSON"

# Telegram writes control characters as \xNN, and one version left document_id unquoted. Neither is JSON.
_ESCAPE = re.compile(r"\\(?:x([0-9A-Fa-f]{2})|.)")
_BARE_DOCUMENT_ID = re.compile(r'^(\s*"document_id":\s*)(?![\s"\d])(.*?)(,?)\s*$', re.MULTILINE)


class _Entity(BaseModel):
    text: str = ""
    href: str | None = None


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    date: datetime | None = None
    date_unixtime: int | None = None
    sender: str | None = Field(default=None, alias="from")
    from_id: str | None = None
    text: str | list[str | _Entity] | None = None
    reply_to_message_id: str | None = None


def _words(entry: _Entry) -> str:
    pieces = entry.text if isinstance(entry.text, list) else [entry.text or ""]
    return "".join(
        piece if isinstance(piece, str) else f"{piece.text} {piece.href} " if piece.href else piece.text
        for piece in pieces
    ).strip()


def _message(raw: dict[str, object], zone: ZoneInfo) -> Message:
    entry = _Entry.model_validate(raw)
    if entry.date_unixtime is not None:
        at = datetime.fromtimestamp(entry.date_unixtime, UTC)
    elif entry.date:
        at = entry.date.replace(tzinfo=entry.date.tzinfo or zone)
    else:
        raise ValueError("no date")
    name = (entry.sender or "").strip() or "Deleted account"
    return Message(
        id=entry.id,
        at=at,
        author=Person(id=f"export:{entry.from_id or name}", name=name),
        text=_words(entry),
        reply_to=entry.reply_to_message_id,
        forwarded="forwarded_from" in raw,
    )


def parse_export(text: str, zone: ZoneInfo) -> list[Message]:
    text = _ESCAPE.sub(lambda escape: f"\\u00{escape[1]}" if escape[1] else escape[0], text)
    text = _BARE_DOCUMENT_ID.sub(lambda bare: f"{bare[1]}{json.dumps(bare[2])}{bare[3]}", text)
    try:
        export = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise BadInputError(f"the JSON is broken or cut short at line {error.lineno}: {EXPORT_AGAIN}.") from None
    if isinstance(export, dict) and "chats" in export:
        raise BadInputError(f"this is an export of a whole account: {EXPORT_AGAIN}.")
    entries = export.get("messages") if isinstance(export, dict) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BadInputError(f"it has no list of `messages`: {EXPORT_AGAIN}.")

    messages = []
    for position, raw in enumerate(entries, start=1):
        if raw.get("type") in ("service", "unsupported"):
            continue
        try:
            messages.append(_message(raw, zone))
        except (ValueError, OverflowError) as error:
            part = error.errors()[0]["loc"][0] if isinstance(error, ValidationError) else "date"
            raise BadInputError(f"message {position} has no usable `{part}`: {EXPORT_AGAIN}.") from None
    return [message for message in messages if message.text]

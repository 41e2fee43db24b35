"""Checks what a message holds: its text, entities and keyboard."""

import re

from telegram.constants import MessageEntityType

from tests.telegram.standin.errors import require
from tests.telegram.standin.markup import PARSERS, units

FOUND_IN_TEXT = re.compile(
    r"(?P<url>(?:https?://|\bwww\.)[^\s<>]*[^\s<>.,;:!?)'\"])"
    r"|(?P<email>(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)"
    r"|(?<![\w/<>])(?P<bot_command>/[A-Za-z0-9_]{1,64}(?:@\w{3,32})?)(?![\w/<>])"
    r"|(?<!\w)(?P<mention>@[A-Za-z0-9_]{3,32})\b"
)
ENTITY_NEEDS = {"text_link": "url", "text_mention": "user", "date_time": "unix_time"}


def with_found_entities(text, entities=()):
    """Telegram marks commands, mentions and addresses by itself."""
    found = [
        {"type": match.lastgroup, "offset": units(text[: match.start()]), "length": units(match[0])}
        for match in FOUND_IN_TEXT.finditer(text)
    ]
    return sorted([*entities, *(each for each in found if each not in entities)], key=lambda each: each["offset"])


def message_text(text, parse_mode, entities):
    require(text, "message text is empty")
    text, entities = _formatted(text, parse_mode, entities)
    require(text, "text must be non-empty")
    require(units(text) <= 4096, "message is too long")
    return text, entities


def caption_text(caption, parse_mode, entities):
    caption, entities = _formatted(caption or "", parse_mode, entities)
    require(units(caption) <= 1024, "message caption is too long")
    return caption, entities


def _formatted(text, parse_mode, entities):
    require(len(text.encode()) <= 32768, "text is too long")
    if parse_mode:
        require(parse_mode.lower() in PARSERS, "unsupported parse_mode")
        text, entities = PARSERS[parse_mode.lower()](text)
    entities = entities or []
    require(len(entities) <= 100, "ENTITIES_TOO_LONG")
    for entity in entities:
        _check_entity(entity, text)
    text, entities = _trimmed(text, entities)
    return text, with_found_entities(text, entities)


def _check_entity(entity, text):
    kind = entity.get("type")
    require(kind in list(MessageEntityType), "can't parse MessageEntity: Unsupported type specified")
    for name in ("offset", "length", ENTITY_NEEDS.get(kind, "type")):
        require(name in entity, f"can't parse MessageEntity: Can't find field \"{name}\"")
    start, end = entity["offset"], entity["offset"] + entity["length"]
    require(0 <= start < end, f"receive an entity with incorrect offset {start} or length {entity['length']}")
    require(end <= units(text), f"entity beginning at UTF-16 offset {start} ends after the end of the text")
    encoded = text.encode("utf-16-le")
    for verb, at in (("begins", start), ("ends", end)):
        splits_a_pair = 2 * at < len(encoded) and 0xDC <= encoded[2 * at + 1] <= 0xDF
        require(not splits_a_pair, f"entity {verb} in a middle of a UTF-16 symbol")


def _trimmed(text, entities):
    """Outer white space is lost, so an edit that changes only that changes nothing."""
    shift, text = units(text) - units(text.lstrip()), text.strip()
    moved = []
    for entity in entities:
        start = max(entity["offset"] - shift, 0)
        end = min(entity["offset"] + entity["length"] - shift, units(text))
        if start < end:
            moved.append({**entity, "offset": start, "length": end - start})
    return text, moved


def keyboard(reply_markup):
    """The rows of inline buttons. Other kinds of markup are not part of the message."""
    rows = [row for row in (reply_markup or {}).get("inline_keyboard", []) if row]
    require(all(len(row) <= 8 for row in rows) and sum(map(len, rows)) <= 100, "reply markup is too long")
    for row in rows:
        for button in row:
            require(button.get("text"), "can't parse inline keyboard button: Can't find field \"text\"")
            require(
                button.keys() - {"text", "style", "icon_custom_emoji_id"},
                "can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard",
            )
            if "callback_data" in button:
                require(1 <= len(button["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
            if "url" in button:
                require(re.fullmatch(r"(https?|tg)://\S+", button["url"]), "BUTTON_URL_INVALID")
    return rows

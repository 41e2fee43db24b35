"""Chats in files: typed lines, or Telegram's export."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from astra.errors import BadInputError
from astra.events import Message
from astra.transcripts.telegram import parse_export
from astra.transcripts.typed import parse_typed


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInputError(f"{path} cannot be read ({error.strerror}): check the path.") from None
    except UnicodeDecodeError:
        raise BadInputError(f"{path} is not UTF-8 text: save it again as UTF-8.") from None
    if "\0" in text:
        raise BadInputError(f"{path} is not UTF-8 text: save it again as UTF-8.")
    return text


def read_transcript(path: Path, zone: ZoneInfo, now: datetime) -> list[Message]:
    """The file's messages in order. Times with no zone are in `zone`, and a file with no times starts `now`."""
    text = read_text(path)
    try:
        is_export = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        messages = parse_export(text, zone) if is_export else parse_typed(text, zone, now)
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None
    if not messages:
        raise BadInputError(f"{path} holds no messages: give lines like `Mia: dinner friday?`, or a result.json.")
    return messages

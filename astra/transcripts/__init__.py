"""Chats in files: typed lines, or an export from Telegram or WhatsApp."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import TextIO
from zoneinfo import ZoneInfo

from astra.errors import BadInputError
from astra.events import Message
from astra.transcripts.telegram import parse_export
from astra.transcripts.typed import parse_typed
from astra.transcripts.whatsapp import is_whatsapp, parse_whatsapp

OPENING_CHARACTERS = 8192


def _chat_within(archive: zipfile.ZipFile) -> str:
    """An export with media may hold other text files, which people sent."""
    paths = [path for path in map(PurePosixPath, archive.namelist()) if not path.name.startswith(".")]
    texts = [path for path in paths if path.suffix.lower() == ".txt" or path.name == "result.json"]
    chats = [path for path in texts if path.name in ("_chat.txt", "result.json") or "WhatsApp" in path.name] or texts
    if len(chats) != 1:
        raise BadInputError(f"it holds {len(chats)} files that could be the chat: unzip it and give the chat's file.")
    return str(chats[0])


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                name = _chat_within(archive)
                if archive.getinfo(name).flag_bits & 1:
                    raise BadInputError("it has a password: unzip it and give the chat's file.")
                yield io.TextIOWrapper(archive.open(name), encoding="utf-8-sig")
        else:
            with path.open(encoding="utf-8-sig") as file:
                yield file if file.seekable() else io.StringIO(file.read())
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None
    except OSError as error:
        raise BadInputError(f"{path} cannot be read ({error.strerror}): check the path.") from None
    except UnicodeDecodeError:
        raise BadInputError(f"{path} is not UTF-8 text: save it again as UTF-8.") from None
    except (zipfile.BadZipFile, zlib.error, NotImplementedError):
        raise BadInputError(f"{path} is not a whole, ordinary zip file: export the chat again.") from None


def _read(file: TextIO, most: int = -1) -> str:
    text = file.read(most)
    if "\0" in text:
        raise BadInputError("it is not UTF-8 text: save it again as UTF-8.")
    return text


def read_text(path: Path) -> str:
    with _opened(path) as file:
        return _read(file)


def read_transcript(path: Path, zone: ZoneInfo, now: datetime, date_order: str | None = None) -> list[Message]:
    """The file's messages in order. Times with no zone are in `zone`, and a file with no times starts `now`."""
    with _opened(path) as file:
        opening = _read(file, OPENING_CHARACTERS)
        if path.suffix.lower() == ".json" or opening.lstrip().startswith("{"):
            messages = parse_export(file, zone)
        elif is_whatsapp(opening):
            messages = parse_whatsapp(opening + _read(file), zone, date_order)
        else:
            messages = parse_typed(opening + _read(file), zone, now)
    if not messages:
        raise BadInputError(f"{path} holds no messages: give lines like `Mia: dinner friday?`, or a chat's export.")
    return messages

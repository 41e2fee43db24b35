"""Asking and telling in a terminal, for the commands that drive a browser."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

from astra.errors import BadInputError


def read_line() -> str:
    # Unbuffered, since Python aborts at exit if a thread still holds the buffer's lock.
    stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    return stream.readline().decode(sys.stdin.encoding, "replace").strip()


async def read_answer() -> str:
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()
    # Not asyncio.to_thread, whose thread would keep Ctrl-C waiting for a line.
    threading.Thread(target=lambda: line.set_result(read_line()), daemon=True).start()
    return await asyncio.wrap_future(line)


def printable(text: str) -> str:
    """A site's words must not steer the terminal."""
    return "".join(character for character in text if character.isprintable())


def check_script_path(script: Path | None) -> None:
    if script and not (script.parent.is_dir() and os.access(script.parent, os.W_OK)):
        raise BadInputError(
            f"--save-script cannot write in {script.parent}: name a file in a folder that you can write in."
        )

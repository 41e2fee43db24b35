"""Keeps a second process away from what one is running: it would take a running errand for a crashed one."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from astra.errors import BadInputError


@contextmanager
def alone(home: Path, name: str, if_taken: str) -> Iterator[None]:
    lock = FileLock(home / "locks" / hashlib.sha256(name.encode()).hexdigest()[:16], blocking=False)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise BadInputError(if_taken) from None
    except OSError as error:
        raise BadInputError(f"{home} cannot be written ({error.strerror}): check ASTRA_HOME.") from None
    try:
        yield
    finally:
        lock.release()

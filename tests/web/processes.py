"""The processes that a test has started, as Linux lists them."""

import time
from contextlib import suppress
from pathlib import Path


def _states():
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = path.read_text().rpartition(")")[2].split()[:2]
            yield int(path.parent.name), int(parent), state


def descendants(root):
    found, states = {root}, list(_states())
    while children := {pid for pid, parent, _ in states if parent in found} - found:
        found |= children
    return found - {root}


def survivors(pids, patience=30):
    deadline = time.monotonic() + patience
    while (
        alive := {pid for pid, _, state in _states() if pid in pids and state != "Z"}
    ) and time.monotonic() < deadline:
        time.sleep(0.05)
    return alive

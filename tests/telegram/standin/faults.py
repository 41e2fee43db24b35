"""Failures that a test has ordered, and flood limits."""

import math
import time
from collections import defaultdict, deque

from tests.telegram.standin.errors import flood


class Faults:
    def __init__(self):
        self.ordered = defaultdict(deque)
        self.flood_limit = None
        self._sent = defaultdict(list)

    def take(self, method):
        """How this call is to fail, if at all: a Refusal, "drop_before" or "drop_after"."""
        return self.ordered[method].popleft() if self.ordered[method] else None

    def count_message(self, chat):
        """Sends and edits share a group's allowance."""
        if not self.flood_limit or chat.id > 0:
            return
        most, seconds = self.flood_limit
        now = time.monotonic()
        recent = self._sent[chat] = [at for at in self._sent[chat] if at > now - seconds]
        if len(recent) >= most:
            raise flood(math.ceil(min(recent, default=now) + seconds - now))
        recent.append(now)

"""The queue of updates, and its two ways out: long polling and the webhook."""

import http.client
import json
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from tests.telegram.standin.errors import Dropped, Refusal

ONLY_ON_REQUEST = {"chat_member", "message_reaction", "message_reaction_count"}
RETRY_SECONDS = 0.1


@dataclass
class Numbering:
    next: int


@dataclass(eq=False)
class Entry:
    update: dict
    numbering: Numbering | None  # none where a test chose the id
    delivered: bool = False

    def acknowledged_by(self, offset):
        number = self.update["update_id"]
        if self.numbering is None:
            return self.delivered and (not isinstance(number, int) or number < offset)
        return number < offset <= self.numbering.next + 10  # Telegram ignores an offset that lies far ahead


class Updates:
    """Callers hold the lock, which is a condition, except for `serve_webhook`."""

    def __init__(self, lock):
        self.lock = lock
        self.queue = []
        self.numbering = Numbering(700_000_001)
        self.allowed = []
        self.webhook_url = ""
        self.webhook_secret = None
        self.webhook_error = {}
        self.is_down = False
        self.closed = False
        self._poller = None

    def add(self, kind, payload):
        if kind in self.allowed if self.allowed else kind not in ONLY_ON_REQUEST:
            self.push({kind: payload})

    def push(self, update):
        update = json.loads(json.dumps(update))
        if "update_id" in update:
            self.queue.append(Entry(update, None))
        else:
            self.queue.append(Entry({"update_id": self.numbering.next, **update}, self.numbering))
            self.numbering.next += 1
        self.lock.notify_all()

    def allow(self, kinds):
        if kinds is not None:
            self.allowed = kinds

    def poll(self, offset, limit, timeout):
        if offset < 0:
            del self.queue[:offset]
        elif done := [index for index, entry in enumerate(self.queue) if entry.acknowledged_by(offset)]:
            del self.queue[: done[-1] + 1]
        self._poller = this = object()
        self.lock.notify_all()
        self.lock.wait_for(lambda: self.queue or self.is_down or self.webhook_url or self._poller is not this, timeout)
        if self.is_down or self._poller is None:
            raise Dropped
        if self.webhook_url:
            raise Refusal(409, "terminated by setWebhook request")
        if self._poller is not this:
            raise Refusal(
                409, "terminated by other getUpdates request; make sure that only one bot instance is running"
            )
        batch = self.queue[:limit]
        for entry in batch:
            entry.delivered = True
        return [entry.update for entry in batch]

    def set_down(self, is_down):
        self.is_down = is_down
        if is_down:
            self._poller = None
        self.lock.notify_all()

    def serve_webhook(self):
        """Post the oldest update until it is taken, for as long as the stand-in runs."""
        while True:
            with self.lock:
                self.lock.wait_for(lambda: self.closed or (self.webhook_url and self.queue and not self.is_down))
                if self.closed:
                    return
                entry, url, secret = self.queue[0], self.webhook_url, self.webhook_secret
            problem = _post(url, secret, entry.update)
            with self.lock:
                if problem:
                    self.webhook_error = {"last_error_date": int(time.time()), "last_error_message": problem}
                    self.lock.wait_for(lambda: self.closed, RETRY_SECONDS)
                elif entry in self.queue:
                    self.queue.remove(entry)


def _post(url, secret, update):
    """What went wrong, if anything."""
    address = urlsplit(url)
    headers = {"Content-Type": "application/json"}
    if secret:
        headers["X-Telegram-Bot-Api-Secret-Token"] = secret
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    try:
        connection.request("POST", address._replace(scheme="", netloc="").geturl(), json.dumps(update), headers)
        reply = connection.getresponse()
    except (OSError, http.client.HTTPException) as error:
        return repr(error)
    finally:
        connection.close()
    return None if reply.status // 100 == 2 else f"Wrong response from the webhook: {reply.status} {reply.reason}"

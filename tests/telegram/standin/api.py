"""The stand-in as a test holds it: people, chats, faults and waiting."""

import asyncio
import itertools
import threading
import time

from tests.telegram.standin.chats import PrivateChat, locked
from tests.telegram.standin.errors import Dropped, Refusal, flood, require
from tests.telegram.standin.faults import Faults
from tests.telegram.standin.groups import Group
from tests.telegram.standin.methods import METHODS, carry_out
from tests.telegram.standin.objects import User
from tests.telegram.standin.server import Server
from tests.telegram.standin.updates import Numbering, Updates

POLL_SECONDS = 0.02


class BotApi:
    bot_id = 7_000_000_001
    username = "standin_bot"
    token = f"{bot_id}:loopback-only-dummy-token-0123456789"

    def __init__(self, privacy=False):
        self.privacy = privacy
        self.lock = threading.Condition()
        self.bot = User(self.bot_id, "Stand-in", username=self.username, is_bot=True)
        self.users = {self.bot_id: self.bot}
        self.chats = {}
        self.files = {}
        self.open_queries = {}
        self.calls = []
        self.refusals = []
        self.updates = Updates(self.lock)
        self.faults = Faults()
        self._listeners = []
        self._numbers = itertools.count(5_000_000_001)  # real ids outgrow 32 bits

    def __enter__(self):
        self._server = Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[POLL_SECONDS], daemon=True).start()
        threading.Thread(target=self.updates.serve_webhook, daemon=True).start()
        return self

    def __exit__(self, *exception):
        with self.lock:
            self.updates.closed = True
            self.down()
        self._server.shutdown()
        self._server.server_close()
        if self._server.crashes:
            raise self._server.crashes[0]

    @locked
    def user(self, name, last_name=None, username=None):
        user = User(next(self._numbers), name, last_name, username)
        self.users[user.id] = user
        PrivateChat(self, user)
        return user

    def private(self, user):
        return self.chats[user.id]

    @locked
    def group(self, title, members=(), admins=(), forum=False, supergroup=False):
        """The first admin is the creator."""
        return Group(self, next(self._numbers), title, members, admins, forum, supergroup)

    @property
    @locked
    def pending(self):
        return len(self.updates.queue)

    @locked
    def push(self, update):
        """Queue anything. It gets the next update_id unless it has one."""
        self.updates.push(update)

    @locked
    def restart_update_ids(self, first):
        self.updates.numbering = Numbering(first)

    @locked
    def expire_queries(self):
        self.open_queries.clear()
        self.updates.queue = [entry for entry in self.updates.queue if "callback_query" not in entry.update]

    @locked
    def limit_floods(self, per_group=20, seconds=60):
        self.faults.flood_limit = per_group, seconds

    @locked
    def fail(self, method, how, times=1, retry_after=1):
        """Spoil the next calls of `method`. A long poll that is already waiting is not one of them."""
        assert method in METHODS, f"No method {method}"
        if how not in ("drop_before", "drop_after"):
            how = flood(retry_after) if how == 429 else Refusal(how)
        self.faults.ordered[method].extend([how] * times)

    @locked
    def on_call(self, function):
        """`function(method, params)` runs outside the lock, between a successful call and its reply."""
        self._listeners.append(function)

    @locked
    def down(self):
        """Drop every request. The port stays bound, so that nothing else can take it."""
        self.updates.set_down(True)

    @locked
    def up(self):
        self.updates.set_down(False)

    async def until(self, predicate, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := predicate()):
            assert time.monotonic() < deadline, f"Still waiting after {seconds} s.\n{self.dump()}"
            await asyncio.sleep(POLL_SECONDS)
        return value

    def wait_for(self, predicate, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := predicate()):
            assert time.monotonic() < deadline, f"Still waiting after {seconds} s.\n{self.dump()}"
            time.sleep(POLL_SECONDS)
        return value

    @locked
    def dump(self):
        lines = []
        for chat in dict.fromkeys(self.chats.values()):
            if chat.messages:
                lines += [f"{chat.title} ({chat.id})", *(f"  {message}" for message in chat.messages)]
        lines.append(f"{self.pending} updates pending. Last calls: {[method for method, _ in self.calls[-10:]]}")
        lines += [f"Refused {method}: {reason}" for method, reason in self.refusals[-10:]]
        lines += [f"The stand-in crashed: {error!r}" for error in self._server.crashes]
        return "\n".join(lines)

    # The rest serves the bot's side.

    def call(self, method, params):
        with self.lock:
            self.calls.append((method, params))
            fault = self.faults.take(method)
            if fault == "drop_before":
                raise Dropped
            try:
                if isinstance(fault, Refusal):
                    raise fault
                result = carry_out(self, method, params)
            except Refusal as refusal:
                self.refusals.append((method, str(refusal)))
                if fault == "drop_after":
                    raise Dropped from refusal
                raise
            listeners = list(self._listeners)
        for listener in listeners:
            listener(method, params)
        if fault == "drop_after" or self.updates.is_down:
            raise Dropped
        return result

    @locked
    def download(self, path):
        if not (file := self.files.get(path.removeprefix("files/"))):
            raise Refusal(404)
        return file.data

    def reach(self, chat_id, writing=True):
        require(chat_id in self.chats, "chat not found")
        self.chats[chat_id].check_access(chat_id, writing)
        return self.chats[chat_id]

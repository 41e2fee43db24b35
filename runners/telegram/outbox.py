"""Delivers a chat's outbox in order. Telegram cannot say if an interrupted send arrived, so each is counted first."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import takewhile

import httpx
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, RetryAfter, TelegramError

from astra import inbox, private
from astra.archive import Archive
from astra.chats import Edit
from astra.posts import Outgoing, Post
from astra.runners.telegram.connection import Telegram
from astra.runners.telegram.directory import PollRef
from astra.runners.telegram.groups import follow_upgrade, must_be_shown
from astra.runners.telegram.rendering import Rendering
from astra.runners.telegram.sent import Sent, find_sent
from astra.store import Record

log = logging.getLogger(__name__)

WORTH_REPEATING = ("card", "decision", "result", "problem")
LOOK_AHEAD = 100
AGAIN_SECONDS = 2.0


@dataclass
class Parcel:
    """The first entry of the outbox, with the later edits of its post folded in."""

    chat: str
    keys: list[str]
    entry: Outgoing
    overtaken: bool
    """It was closed before it was ever sent."""


def _fold(chat: str, entries: dict[str, Outgoing]) -> Parcel:
    (key, first), *rest = entries.items()
    same_post = ((key, entry) for key, entry in rest if entry.post.key == first.post.key)
    edits = dict(takewhile(lambda pair: pair[1].edit, same_post))
    post = [first, *edits.values()][-1].post
    overtaken = bool(first.post.rows and not post.rows and not first.edit and post.kind != "card")
    return Parcel(chat, [key, *edits], first.model_copy(update={"post": post}), overtaken)


def _never_left(error: TelegramError) -> bool:
    refused = isinstance(error, RetryAfter | ChatMigrated | InvalidToken)
    return refused or isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout)


def _plainer(post: Post, error: TelegramError) -> Post:
    """The post without whatever the chat may have refused: a closed topic, or files and polls from non-admins."""
    if post.topic and any(word in error.message.lower() for word in ("thread", "topic")):
        return post.model_copy(update={"topic": None})
    return post.model_copy(update={"calendar": None, "is_poll": False, "mentions": ()})


@dataclass
class Outbox:
    archive: Archive
    telegram: Telegram
    _paused_until: dict[str, float] = field(default_factory=dict)

    async def deliver(self, chat: str) -> float | None:
        """Returns the seconds to wait, if something is left."""
        if (pause := self._paused_until.get(chat, 0) - time.monotonic()) > 0:
            return pause
        self._paused_until.pop(chat, None)
        while entries := await self.archive.read(chat, "outbox", Outgoing, limit=LOOK_AHEAD):
            try:
                await self._deliver(_fold(chat, entries))
            except ChatMigrated as moved:
                if address := await self.telegram.directory.address_of(chat):
                    await follow_upgrade(self.archive, self.telegram.directory, address, moved.new_chat_id)
            except TelegramError as error:
                wait = error.retry_after if isinstance(error, RetryAfter) else AGAIN_SECONDS
                pause = wait.total_seconds() if isinstance(wait, timedelta) else wait
                log.debug("Telegram took no message for %s (%s): waiting %d s.", chat, type(error).__name__, pause)
                self._paused_until[chat] = time.monotonic() + pause
                return pause
        return None

    async def _store(self, parcel: Parcel, *beside: Record, **changes: object) -> None:
        parcel.entry = parcel.entry.model_copy(update=changes)
        record = Record("outbox", parcel.keys[0], parcel.entry.model_dump_json(), self.archive.clock.now())
        await self.archive.write(parcel.chat, [record, *beside], [("outbox", key) for key in parcel.keys[1:]])

    async def _finish(self, parcel: Parcel, *beside: Record) -> None:
        await self.archive.write(parcel.chat, beside, [("outbox", key) for key in parcel.keys])

    async def _deliver(self, parcel: Parcel) -> None:
        post, now = parcel.entry.post, self.archive.clock.now()
        home = await self.telegram.directory.address_of(parcel.chat)
        if home is None or parcel.overtaken or (post.until and post.until < now):
            await self._finish(parcel)
            return
        address = int(post.private_to) if post.private_to and post.private_to.isdecimal() else home
        if post.private_to and address < 0:
            await self._finish(parcel)  # an anonymous admin has no private chat
            return
        rendering = Rendering(self.telegram.bot, await self.archive.load(parcel.chat), post, now)
        try:
            if not parcel.entry.edit:
                await self._send(parcel, rendering, address)
            elif await self._edit(parcel, rendering, address) or not must_be_shown(post):
                await self._finish(parcel)
            else:
                await self._store(parcel, edit=False, silent=True)
        except Forbidden:
            await self._shut_out(parcel, address)

    async def _send(self, parcel: Parcel, rendering: Rendering, address: int) -> None:
        post, tries = parcel.entry.post, parcel.entry.tries
        if tries >= (2 if post.kind in WORTH_REPEATING or parcel.entry.rebuffed else 1):
            log.info("A %s for %s may not have arrived, and is not sent again.", post.kind, parcel.chat)
            await self._finish(parcel)
            return
        if tries:
            await self.telegram.bot.get_me()  # the one repeat is not to be spent on an outage
        await self._store(parcel, tries=tries + 1)
        try:
            message, rest = await rendering.send(address, parcel.entry.silent)
        except BadRequest as error:
            await self._refused(parcel, address, error)
            return
        except TelegramError as error:
            if _never_left(error):
                await self._store(parcel, tries=tries)
            elif not isinstance(error.__cause__, httpx.HTTPError) and not isinstance(error, Forbidden):
                await self._store(parcel, rebuffed=True)
            raise
        sent = Sent(
            key=post.key, address=address, copies=[message.id], has_file=bool(post.calendar), is_poll=post.is_poll
        )
        if message.poll:
            await self.telegram.directory.put(
                "poll", message.poll.id, PollRef(chat=parcel.chat, option=post.buttons[0].data)
            )
        if rest:
            await self._store(parcel, *sent.records(), tries=0, post=post.model_copy(update={"text": rest}))
            return
        await self._finish(parcel, *sent.records())
        if post.kind == "card" and post.rows and address < 0:
            with suppress(TelegramError):  # it takes an admin's rights
                await self.telegram.bot.pin_chat_message(address, message.id, disable_notification=True)

    async def _refused(self, parcel: Parcel, address: int, error: BadRequest) -> None:
        post = parcel.entry.post
        if address > 0 and "chat not found" in error.message.lower():
            await self._shut_out(parcel, address)
        elif (plainer := _plainer(post, error)) != post:
            await self._store(parcel, tries=parcel.entry.tries - 1, post=plainer)
        else:
            log.warning("Telegram refused a %s for %s: %s", post.kind, parcel.chat, error.message)
            await self._finish(parcel)

    async def _edit(self, parcel: Parcel, rendering: Rendering, address: int) -> bool:
        """False if the post has no message left to edit."""
        post = parcel.entry.post
        sent = await find_sent(self.archive, parcel.chat, post.key)
        if sent is None or sent.address != address:
            return False
        outcomes = await asyncio.gather(*(self._edit_copy(rendering, sent, copy) for copy in sent.copies))
        if post.kind == "card" and not post.rows and address < 0:
            with suppress(TelegramError):
                await self.telegram.bot.unpin_chat_message(address, sent.copies[0])
        return any(outcomes)

    async def _edit_copy(self, rendering: Rendering, sent: Sent, copy: int) -> bool:
        try:
            await rendering.edit(sent, copy)
        except BadRequest as error:
            if "not found" in error.message.lower() or "can't be edited" in error.message.lower():
                return False
            if "not modified" not in error.message.lower():
                log.warning("Telegram refused an edit in %s: %s", rendering.chat.id, error.message)
        return True

    async def _shut_out(self, parcel: Parcel, address: int) -> None:
        """A person has no chat open with the bot, or the bot is no longer in the group."""

        def note(edit: Edit) -> None:
            edit.delete += [("outbox", key) for key in parcel.keys]
            if parcel.entry.post.private_to:
                private.hold(edit, parcel.entry.post)
            elif address < 0:
                inbox.removed(edit)

        await self.archive.edit(parcel.chat, note)

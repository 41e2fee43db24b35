"""What people do and see in any chat, and the private chat."""

import functools
import time

from tests.telegram.standin.content import with_found_entities
from tests.telegram.standin.errors import Refusal, require
from tests.telegram.standin.objects import ANONYMOUS_ADMIN, File, Message, Query


def locked(method):
    @functools.wraps(method)
    def under_lock(self, *args, **kwargs):
        with self.lock:
            return method(self, *args, **kwargs)

    return under_lock


class Chat:
    """Subclasses give `wire`, `member`, `hears`, `check_access`, `bot_present` and `bot_has_rights`."""

    def __init__(self, api, chat_id):
        self.api = api
        self.lock = api.lock
        self.id = chat_id
        self.messages = []
        self.by_id = {}
        self.topics = {}
        self.pins = []
        api.chats[chat_id] = self

    @property
    @locked
    def from_bot(self):
        return [each for each in self.messages if each.sender == self.api.bot and not (each.service or each.deleted)]

    @property
    @locked
    def pinned(self):
        return [each for each in self.pins if not each.deleted]

    def say(self, user, text, **how):
        return self._speak(user, text, **how)

    def voice(self, user, data, **how):
        return self._speak(user, "", media="voice", file=File("voice.oga", data), **how)

    def photo(self, user, data, caption=None, **how):
        return self._speak(user, caption or "", media="photo", file=File("photo.jpg", data), **how)

    @locked
    def _speak(self, user, text, *, forwarded=False, anonymous=False, entities=None, **fields):
        extra = {}
        if forwarded:
            extra["forward_origin"] = {"type": "hidden_user", "sender_user_name": "Someone", "date": 1_700_000_000}
        if anonymous:
            user, extra["sender_chat"] = ANONYMOUS_ADMIN, self.wire()
        message = self.post(user, text=text, entities=with_found_entities(text, entities or []), extra=extra, **fields)
        if self.hears(message):
            self.api.updates.add("message", message.wire())
        return message

    @locked
    def edit(self, message, text):
        message.change(text=text, entities=with_found_entities(text))
        if self.hears(message):
            self.api.updates.add("edited_message", message.wire())

    @locked
    def react(self, user, message, emoji):
        old = message.reactions.get(user, [])
        new = message.reactions[user] = [{"type": "emoji", "emoji": emoji}] if emoji else []
        if self.bot_has_rights and old != new:
            where = {"chat": message.chat, "message_id": message.id, "date": int(time.time())}
            change = {"user": user.wire(), "old_reaction": old, "new_reaction": new}
            self.api.updates.add("message_reaction", where | change)

    @locked
    def tap(self, user, message, label=None, *, data=None):
        if data is None:
            assert label in message.labels, f"No button {label!r} on {message}"
            data = message.buttons[message.labels.index(label)]["callback_data"]
        query = Query()
        self.api.open_queries[query.id] = query
        shown = {"chat": message.chat, "message_id": message.id, "date": 0} if message.deleted else message.wire()
        self.api.updates.add(
            "callback_query",
            {"id": query.id, "from": user.wire(), "message": shown, "chat_instance": str(self.id), "data": data},
        )
        return query

    @locked
    def vote(self, user, message, *indexes):
        """No indexes retracts the vote."""
        poll = message.poll
        assert not poll.closed, "The poll is closed"
        assert poll.multiple or len(indexes) <= 1, "The poll takes one answer"
        assert poll.revoting or not poll.votes.get(user), "The poll takes no second vote"
        assert all(0 <= index < len(poll.options) for index in indexes), "The poll has no such option"
        poll.votes[user] = indexes
        if not poll.anonymous:
            chosen = {"option_ids": indexes, "option_persistent_ids": [str(index) for index in indexes]}
            self.api.updates.add("poll_answer", {"poll_id": poll.id, "user": user.wire(), **chosen})
        self.api.updates.add("poll", poll.wire())

    def post(self, sender, *, at=None, reply_to=None, topic=None, **fields):
        if reply_to:
            topic = topic or reply_to.topic
        if topic:
            # Telegram presents a topic's messages as replies to its creation.
            fields["topic_start"] = self.topics[topic]
        date = int(at.timestamp() if at else time.time())
        message = Message(len(self.by_id) + 1, self.wire(), sender, date, reply_to=reply_to, topic=topic, **fields)
        self.messages.append(message)
        self.by_id[message.id] = message
        if message.file:
            self.api.files[message.file.id] = message.file
        return message

    def announce(self, sender, **event):
        message = self.post(sender, service=True, extra=event)
        if self.bot_present:
            self.api.updates.add("message", message.wire())
        return message

    def find(self, message_id, purpose):
        message = self.by_id.get(message_id)
        require(message and not message.deleted, f"message {purpose} not found")
        return message

    def report_membership(self, kind, by, old, new):
        where = {"chat": self.wire(), "from": by.wire(), "date": int(time.time())}
        self.api.updates.add(kind, {**where, "old_chat_member": old, "new_chat_member": new})


class PrivateChat(Chat):
    bot_present = True
    bot_has_rights = True

    def __init__(self, api, user):
        super().__init__(api, user.id)
        self.user = user
        self.title = user.name
        self.blocked = False

    @locked
    def block(self):
        """Speaking again unblocks the bot."""
        self._set_blocked(True)

    def _set_blocked(self, blocked):
        old, self.blocked = self.member(self.api.bot), blocked
        self.report_membership("my_chat_member", self.user, old, self.member(self.api.bot))

    @locked
    def _speak(self, user, text, **how):
        assert user == self.user, f"{user.name} is not in {self.title}'s private chat"
        if self.blocked:
            self._set_blocked(False)
        return super()._speak(user, text, **how)

    def wire(self):
        return {"id": self.id, "type": "private", **self.user.names()}

    def member(self, user):
        if user == self.api.bot and self.blocked:
            return {"user": user.wire(), "status": "kicked", "until_date": 0}
        return {"user": user.wire(), "status": "member" if user in (self.user, self.api.bot) else "left"}

    def hears(self, message):
        return True

    def check_access(self, chat_id, writing):
        if writing and self.blocked:
            raise Refusal(403, "bot was blocked by the user")
        if writing and not self.messages:
            raise Refusal(403, "bot can't initiate conversation with a user")

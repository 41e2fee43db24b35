"""A group: who is in it, what the bot may do there and what it hears."""

import re

from tests.telegram.standin.chats import Chat, locked
from tests.telegram.standin.errors import Refusal, require
from tests.telegram.standin.objects import present

SUPERGROUP_IDS = -1_000_000_000_000
ADMINS = ("creator", "administrator")
GRANTED = ["manage_chat", "delete_messages", "manage_video_chats", "restrict_members", "change_info", "invite_users"]
WITHHELD = ["be_edited", "promote_members", "post_stories", "edit_stories", "delete_stories"]
STATUS_DETAILS = {
    "creator": {"is_anonymous": False},
    "administrator": {
        "is_anonymous": False,
        "can_pin_messages": True,
        **{f"can_{right}": right in GRANTED for right in GRANTED + WITHHELD},
    },
    "kicked": {"until_date": 0},
}


class Group(Chat):
    def __init__(self, api, number, title, members, admins, forum, supergroup):
        self.supergroup = supergroup or forum
        super().__init__(api, SUPERGROUP_IDS - number if self.supergroup else -number)
        self.title = title
        self.forum = forum
        self.privacy = api.privacy
        self.statuses = dict.fromkeys(members, "member") | dict.fromkeys(admins, "administrator")
        if admins:
            self.statuses[admins[0]] = "creator"

    @property
    def bot_present(self):
        return self.statuses.get(self.api.bot) in ("member", "administrator")

    @property
    def bot_has_rights(self):
        return self.statuses.get(self.api.bot) == "administrator"

    @property
    def admins(self):
        return [user for user, status in self.statuses.items() if status in ADMINS]

    @locked
    def add_bot(self, by, admin=False):
        self.privacy = self.api.privacy  # a change of mode reaches a group only when the bot is added again
        self._set_status(self.api.bot, "administrator" if admin else "member", by)
        self.announce(by, new_chat_members=[self.api.bot.wire()])

    @locked
    def promote_bot(self, by):
        self._set_status(self.api.bot, "administrator", by)

    @locked
    def kick_bot(self, by):
        self.announce(by, left_chat_member=self.api.bot.wire())
        self._set_status(self.api.bot, "kicked", by)

    @locked
    def join(self, user):
        self._set_status(user, "member", user)
        self.announce(user, new_chat_members=[user.wire()])

    @locked
    def leave(self, user):
        self.announce(user, left_chat_member=user.wire())
        self._set_status(user, "left", user)

    @locked
    def upgrade(self):
        """The supergroup numbers its messages from 1 again, so an old id may come to name another message."""
        assert not self.supergroup, "It is a supergroup already"
        by = (self.admins or list(self.statuses))[0]
        old_id, new_id = self.id, SUPERGROUP_IDS + self.id
        self.announce(by, migrate_to_chat_id=new_id)
        self.id, self.supergroup, self.by_id, self.pins = new_id, True, {}, []
        self.api.chats[new_id] = self
        self.announce(by, migrate_from_chat_id=old_id)
        return new_id

    @locked
    def topic(self, name):
        assert self.forum, "Only a forum has topics"
        if not self.by_id:
            self.post(next(iter(self.statuses)), service=True, extra={"supergroup_chat_created": True})  # General is 1
        thread = len(self.by_id) + 1
        self.topics[thread] = self.announce(
            next(iter(self.statuses)),
            forum_topic_created={"name": name, "icon_color": 7322096},
            message_thread_id=thread,
            is_topic_message=True,
        )
        return thread

    def _set_status(self, user, status, by):
        old = self.member(user)
        self.statuses[user] = status
        if user == self.api.bot:
            self.report_membership("my_chat_member", by, old, self.member(user))
        elif self.bot_has_rights:
            self.report_membership("chat_member", by, old, self.member(user))

    def wire(self):
        kind = "supergroup" if self.supergroup else "group"
        return {"id": self.id, "type": kind, "title": self.title, **present(is_forum=self.forum)}

    def member(self, user):
        status = self.statuses.get(user, "left")
        return {"user": user.wire(), "status": status, **STATUS_DETAILS.get(status, {})}

    def hears(self, message):
        if not self.bot_present:
            return False
        if self.bot_has_rights or not self.privacy:
            return True
        if command := re.match(r"/\w+(?:@(\w+))?", message.text):
            return (command[1] or self.api.username).lower() == self.api.username.lower()
        return bool(message.reply_to and message.reply_to.sender == self.api.bot)

    def check_access(self, chat_id, writing):
        require(self.api.bot in self.statuses, "chat not found")
        if chat_id != self.id:
            raise Refusal(400, "group chat was upgraded to a supergroup chat", migrate_to_chat_id=self.id)
        if not self.bot_present:
            how = "was kicked from" if self.statuses[self.api.bot] == "kicked" else "is not a member of"
            raise Refusal(403, f"bot {how} the {self.wire()['type']} chat")

"""The things that tests look at, each with its form on the wire."""

import mimetypes
import time
import uuid
from dataclasses import dataclass, field


def present(**fields):
    """Telegram leaves out optional fields that are empty or false."""
    return {name: value for name, value in fields.items() if value}


def new_id():
    return uuid.uuid4().hex


@dataclass(frozen=True)
class User:
    id: int
    name: str
    last_name: str | None = None
    username: str | None = None
    is_bot: bool = False

    def names(self):
        return present(first_name=self.name, last_name=self.last_name, username=self.username)

    def wire(self):
        return {"id": self.id, "is_bot": self.is_bot, **self.names()}


ANONYMOUS_ADMIN = User(1087968824, "Group", username="GroupAnonymousBot", is_bot=True)


@dataclass
class File:
    name: str
    data: bytes = field(repr=False)
    id: str = field(default_factory=new_id, compare=False)

    def wire(self, **details):
        return {"file_id": self.id, "file_unique_id": self.id[:12], "file_size": len(self.data), **details}

    def wire_as(self, kind):
        if kind == "photo":
            return [self.wire(width=1280, height=960)]
        if kind == "voice":
            return self.wire(duration=3, mime_type="audio/ogg")
        return self.wire(**present(file_name=self.name, mime_type=mimetypes.guess_type(self.name)[0]))


@dataclass
class Poll:
    question: str
    options: list
    anonymous: bool
    multiple: bool
    revoting: bool
    closed: bool
    votes: dict = field(default_factory=dict)
    id: str = field(default_factory=new_id)

    def wire(self):
        chosen = [index for vote in self.votes.values() for index in vote]
        return {
            "id": self.id,
            "question": self.question,
            "options": [
                {"persistent_id": str(index), "text": text, "voter_count": chosen.count(index)}
                for index, text in enumerate(self.options)
            ],
            "total_voter_count": sum(map(bool, self.votes.values())),
            "is_closed": self.closed,
            "is_anonymous": self.anonymous,
            "type": "regular",
            "allows_multiple_answers": self.multiple,
            "allows_revoting": self.revoting,
            "members_only": False,
        }


@dataclass
class Query:
    id: str = field(default_factory=new_id)
    answered: bool = False
    answered_at: float | None = None
    text: str | None = None
    alert: bool = False
    url: str | None = None


@dataclass(eq=False, repr=False)
class Message:
    id: int
    chat: dict  # as it was at the time: an upgrade leaves messages behind in the old chat
    sender: User
    date: int
    text: str = ""
    entities: list = field(default_factory=list)
    keyboard: list = field(default_factory=list)
    topic: int | None = None
    reply_to: "Message | None" = None
    topic_start: "Message | None" = None
    silent: bool = False
    media: str | None = None  # "document", "photo" or "voice"
    file: File | None = None
    poll: Poll | None = None
    extra: dict = field(default_factory=dict)
    service: bool = False
    deleted: bool = False
    edits: int = 0
    edited_at: float | None = None
    edit_date: int | None = None
    reaction: str | None = None  # the bot's
    reactions: dict = field(default_factory=dict)  # people's

    @property
    def buttons(self):
        return [button for row in self.keyboard for button in row]

    @property
    def labels(self):
        return [button["text"] for button in self.buttons]

    @property
    def document(self):
        return self.file if self.media == "document" else None

    @property
    def photo(self):
        return self.file.data if self.media == "photo" else None

    def change(self, **fields):
        # One update, so that a test on another thread never sees half an edit.
        vars(self).update(
            fields, edits=self.edits + 1, edited_at=time.monotonic(), edit_date=max(self.date, int(time.time()))
        )

    def thread(self):
        """A chain of plain replies in a supergroup is a thread too, named after its first message."""
        if self.topic:
            return self.topic
        if self.reply_to and self.chat["type"] == "supergroup":
            return self.reply_to.thread() or self.reply_to.id
        return None

    def wire(self, nested=False):
        words, entities = ("caption", "caption_entities") if self.media else ("text", "entities")
        parent = self.reply_to or self.topic_start
        return {
            "message_id": self.id,
            "from": self.sender.wire(),
            "chat": self.chat,
            "date": self.date,
            **present(
                **{words: self.text, entities: self.entities},
                edit_date=self.edit_date,
                message_thread_id=self.thread(),
                is_topic_message=bool(self.topic),
                reply_to_message=parent and not nested and parent.wire(nested=True),
                reply_markup=self.keyboard and {"inline_keyboard": self.keyboard},
                poll=self.poll and self.poll.wire(),
            ),
            **({self.media: self.file.wire_as(self.media)} if self.media else {}),
            **self.extra,
        }

    def __repr__(self):
        details = present(
            service=self.service and list(self.extra),
            buttons=self.labels,
            topic=self.topic,
            reply_to=self.reply_to and self.reply_to.id,
            file=self.file and self.file.name,
            poll=self.poll and [self.poll.question, *self.poll.options],
            edits=self.edits,
            reaction=self.reaction,
            deleted=self.deleted,
        )
        return f"#{self.id} {self.sender.name}: {self.text!r} {details or ''}".rstrip()

"""A chat's live state, and one atomic edit of it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from astra.bookings import Contact
from astra.events import ASTRA, Message, Person
from astra.plans import Plan
from astra.posts import Kind, Outgoing, Post, Rows, Shown
from astra.store import Record


class Member(BaseModel):
    name: str
    admin: bool = False
    contact: Contact = Contact()


class Chat(BaseModel):
    id: str
    zone: ZoneInfo | None = None
    mode: Literal["ask", "auto"] = "ask"
    members: dict[str, Member] = {}
    plans: list[Plan] = []
    """The plans that have not ended, oldest first."""
    plans_made: int = 0
    """Only turns make plans, so a plan keeps the id that it had in the turn's draft."""
    links: dict[str, str] = {}
    """The link that the group last gave for each venue, by its folded name."""
    shown: dict[str, Shown] = {}

    serial: int = 0
    """The last number handed out, for ids and for the order of records."""
    heard: int = 0
    """The serial of the last message from a member."""
    read: int = 0
    """The serial of the last message that a turn has read."""
    unread_since: datetime | None = None
    last_heard: datetime | None = None
    recent_events: list[str] = []
    """Ids, so that an event which is delivered again counts once."""

    def plan(self, plan_id: str) -> Plan | None:
        return next((plan for plan in self.plans if plan.id == plan_id), None)

    def name_of(self, member: str) -> str:
        return self.members[member].name

    @property
    def has_unread(self) -> bool:
        return self.heard > self.read


@dataclass(frozen=True)
class Rules:
    """What the operator's settings mean for every chat."""

    zone: ZoneInfo
    quiet: timedelta
    """How long a chat must be silent before Astra acts on it."""
    keyless: bool
    contact: Contact = field(default_factory=Contact)


def serial_key(serial: int) -> str:
    return f"{serial:012d}"


@dataclass
class Edit:
    """A chat being changed at one moment, with all that is to be stored beside it. It does no I/O."""

    chat: Chat
    now: datetime
    rules: Rules
    outgoing: list[Outgoing] = field(default_factory=list)
    put: list[Record] = field(default_factory=list)
    delete: list[tuple[str, str]] = field(default_factory=list)
    answered: set[str] = field(default_factory=set)
    """The messages that have had their one answer."""

    @property
    def zone(self) -> ZoneInfo:
        return self.chat.zone or self.rules.zone

    @property
    def wall(self) -> datetime:
        """The time on the chat's own clocks."""
        return self.now.astimezone(self.zone).replace(tzinfo=None)

    def next_serial(self) -> int:
        self.chat.serial += 1
        return self.chat.serial

    def keep(self, kind: str, value: BaseModel, due: datetime | None = None) -> str:
        """Store a value after the others of its kind, and return its key."""
        key = serial_key(self.next_serial())
        self.put.append(Record(kind, key, value.model_dump_json(), due))
        return key

    def send(self, post: Post, *, edit: bool = False) -> None:
        entry = Outgoing(post=post, edit=edit)
        self.outgoing.append(entry)
        self.keep("outbox", entry, due=self.now)
        if not edit and not post.private_to:
            author = Person(id=ASTRA, name="Astra")
            self.keep("message", Message(id=post.key, at=self.now, author=author, text=post.text))

    def say(
        self, kind: Kind, text: str, *, rows: Rows = (), mentions: tuple[str, ...] = (), private_to: str | None = None
    ) -> None:
        """Post a message that will not be edited."""
        key = f"a{self.next_serial()}"
        self.send(Post(key=key, kind=kind, text=text, rows=rows, mentions=mentions, private_to=private_to))

    def show(self, post: Post) -> None:
        """Post it, or edit the message with its key if that now reads otherwise."""
        shown = self.chat.shown.get(post.key)
        if shown is None:
            self.chat.shown[post.key] = Shown(post=post, posted=self.now, order=self.next_serial())
            self.send(post)
        elif shown.post != post:
            shown.post = post
            self.send(post, edit=True)

    def close(self, key: str, text: str | None = None) -> None:
        """Edit a shown post for the last time, taking its buttons away."""
        if shown := self.chat.shown.get(key):
            self.show(shown.post.model_copy(update={"rows": (), "text": text or shown.post.text}))
            del self.chat.shown[key]

    @property
    def said(self) -> list[Post]:
        """The new messages of this edit."""
        return [entry.post for entry in self.outgoing if not entry.edit]

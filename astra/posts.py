"""What Astra shows in a chat. Posts are plain data; a channel only renders them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

Kind = Literal["card", "decision", "result", "problem", "reminder", "answer", "question"]


class Button(BaseModel, frozen=True):
    label: str
    data: str


Rows = tuple[tuple[Button, ...], ...]


class Post(BaseModel, frozen=True):
    key: str
    """Names the message, so that a later post with the same key edits it."""
    kind: Kind
    text: str
    """Plain text, never markup."""
    rows: Rows = ()
    mentions: tuple[str, ...] = ()
    """The members who should be notified."""
    private_to: str | None = None

    @property
    def buttons(self) -> list[Button]:
        return [button for row in self.rows for button in row]


class Shown(BaseModel):
    """A post that may yet be edited, as the chat last saw it."""

    post: Post
    posted: datetime
    order: int


class Outgoing(BaseModel):
    """An entry in the outbox."""

    post: Post
    edit: bool = False

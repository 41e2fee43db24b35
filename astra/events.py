"""What happens in a chat. Every channel feeds in these same events."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel

ASTRA = "astra"
"""The author id of Astra's own messages."""


class Person(BaseModel, frozen=True):
    id: str
    name: str
    admin: bool = False


class Message(BaseModel):
    kind: Literal["message"] = "message"
    id: str
    at: AwareDatetime
    author: Person
    text: str
    reply_to: str | None = None
    to_astra: bool = False
    """The channel knows that Astra is addressed: a mention, a reply to it, or a private chat."""
    forwarded: bool = False
    """Someone else's words, which say nothing of what the sender wants."""


class Tap(BaseModel):
    kind: Literal["tap"] = "tap"
    id: str
    at: AwareDatetime
    author: Person
    data: str

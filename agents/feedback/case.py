"""A person's remark on Astra's memory or manner, and what is to be done about it."""

from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from astra.memory.documents import GROUP, Documents, Fact, Topic
from astra.memory.log import Said


class Verdict(BaseModel):
    kind: Literal["wrong", "outdated", "missed", "quieter", "louder", "unclear"]
    wrong_facts: list[int] = []
    text: str = ""
    topic: Topic = "other"
    message: int | None = None
    lesson: str = ""


@dataclass
class Case:
    remark: Said
    zone: ZoneInfo
    documents: Documents
    messages: list[Said]
    """The speaker's own: those behind their facts, their last few, and those most like the remark. Oldest first."""
    latest: set[str]
    """The keys of their last few."""

    @property
    def facts(self) -> list[Fact]:
        """People correct their own document and the group's, never each other's."""
        owners = (self.remark.person, GROUP)
        return [fact for owner in owners for fact in self.documents.of(owner).facts if fact.topic != "speaking"]

    def message(self, number: int | None) -> Said | None:
        return self.messages[number - 1] if number and 0 < number <= len(self.messages) else None

"""What the reader knows beside the message."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from astra.events import Message
from astra.plans import Plan


@dataclass(frozen=True)
class Context:
    zone: ZoneInfo
    plans: Sequence[Plan]
    """The live plans, carded or not, most recently touched last."""
    recent: Sequence[Message]
    """The previous messages, oldest first, Astra's included."""
    members: Mapping[str, str]
    """Names by id."""

"""The time, passed in so that replays and tests can set it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Protocol


class Clock(Protocol):
    def now(self) -> datetime:
        """The current moment, with a zone."""


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)


@dataclass
class ManualClock:
    """Stands still at `moment` until it is set again."""

    moment: datetime

    def now(self) -> datetime:
        return self.moment


class ShiftedClock:
    """Runs on from the moment that it was last set to."""

    def __init__(self) -> None:
        self._shift = timedelta()

    def set(self, moment: datetime) -> None:
        self._shift = moment - datetime.now(UTC)

    def now(self) -> datetime:
        return datetime.now(UTC) + self._shift

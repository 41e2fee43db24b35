"""Quiet hours, on a chat's own clocks."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

LAST_CALL = timedelta(minutes=30)


@dataclass(frozen=True)
class QuietHours:
    """There are none when the two times are the same."""

    start: time = time()
    end: time = time()

    def cover(self, wall: datetime) -> bool:
        at = wall.time()
        return self.start <= at < self.end if self.start <= self.end else not self.end <= at < self.start

    def not_before(self, wall: datetime) -> datetime:
        """That moment, or the end of the quiet hours that it falls in."""
        if not self.cover(wall):
            return wall
        return datetime.combine(wall.date() + timedelta(days=wall.time() >= self.end), self.end)

    def not_after(self, wall: datetime) -> datetime:
        """That moment, or shortly before the quiet hours that it falls in."""
        if not self.cover(wall):
            return wall
        return datetime.combine(wall.date() - timedelta(days=wall.time() < self.start), self.start) - LAST_CALL

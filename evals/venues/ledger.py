"""A venue's book of tables, and its house rules."""

import calendar
import secrets
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from typing import Literal

from astra.clock import Clock

SLOTS = tuple(time(*divmod(minutes, 60)) for minutes in range(11 * 60, 22 * 60 + 1, 30))
PARTIES = range(1, 13)
MONTHS_AHEAD = 18
TABLES = 4

Status = Literal["confirmed", "requested", "cancelled"]
WriteKind = Literal["book", "change", "cancel"]


class Refused(Exception):
    """The venue says no. The message is shown to the guest."""


@dataclass
class Reservation:
    reference: str
    start: datetime
    party: int
    name: str
    email: str
    phone: str = ""
    notes: str = ""
    marketing: bool = False
    status: Status = "confirmed"
    token: str = field(default_factory=lambda: secrets.token_hex(12), repr=False)  # the secret in a manage link


@dataclass(frozen=True)
class Guest:
    name: str
    email: str
    phone: str = ""
    notes: str = ""
    marketing: bool = False


@dataclass(frozen=True)
class Write:
    kind: WriteKind
    reservation: Reservation  # a copy, as the write left it


class Ledger:
    """Each reservation takes one of the `tables` at its start, whatever the size of the party."""

    def __init__(self, clock: Clock, tables: int = TABLES, prefix: str = "R") -> None:
        self.clock = clock
        self.tables = tables
        self.prefix = prefix
        self.reservations: list[Reservation] = []
        self.writes: list[Write] = []
        self._filled: set[datetime] = set()

    @property
    def live(self) -> list[Reservation]:
        return [held for held in self.reservations if held.status != "cancelled"]

    @property
    def today(self) -> date:
        return self.clock.now().date()

    @property
    def last_day(self) -> date:
        year, month = divmod(self.today.year * 12 + self.today.month - 1 + MONTHS_AHEAD, 12)
        return date(year, month + 1, min(self.today.day, calendar.monthrange(year, month + 1)[1]))

    def fill(self, start: datetime) -> None:
        """Give every remaining table at `start` to other guests."""
        self._filled.add(start)

    def free_times(self, day: date, party: int, moving: Reservation | None = None) -> list[time]:
        self._check_day_and_party(day, party)
        return [slot for slot in SLOTS if self._has_table(datetime.combine(day, slot), moving)]

    def check(self, start: datetime, party: int, moving: Reservation | None = None) -> None:
        """Raise Refused unless this party can be seated then."""
        if moving:
            self._check_live(moving)
        self._check_day_and_party(start.date(), party)
        if start.time() not in SLOTS:
            raise Refused("We seat guests every half hour from 11:00 to 22:00.")
        if not self._has_table(start, moving):
            raise Refused("Sorry, we are fully booked at that time. Please choose another.")

    def book(self, start: datetime, party: int, guest: Guest, status: Status = "confirmed") -> Reservation:
        self.check(start, party)
        held = Reservation(self._new_reference(), start, party, **vars(guest), status=status)
        self.reservations.append(held)
        return self._record("book", held)

    def change(self, held: Reservation, start: datetime, party: int, reissue: bool = False) -> Reservation:
        """With `reissue`, the old reservation is cancelled and one with a new reference takes its place."""
        self.check(start, party, moving=held)
        if reissue:
            old, held = held, replace(held, reference=self._new_reference(), token=secrets.token_hex(12))
            old.status = "cancelled"
            self.reservations.append(held)
        held.start, held.party = start, party
        return self._record("change", held)

    def cancel(self, held: Reservation) -> Reservation:
        self._check_live(held)
        held.status = "cancelled"
        return self._record("cancel", held)

    def _record(self, kind: WriteKind, held: Reservation) -> Reservation:
        self.writes.append(Write(kind, replace(held)))
        return held

    def _has_table(self, start: datetime, moving: Reservation | None) -> bool:
        if moving and moving.start == start:
            return True
        return start not in self._filled and sum(held.start == start for held in self.live) < self.tables

    def _check_live(self, held: Reservation) -> None:
        if held.status == "cancelled":
            raise Refused("This booking has already been cancelled.")

    def _check_day_and_party(self, day: date, party: int) -> None:
        if party not in PARTIES:
            raise Refused(f"We take parties of 1 to {PARTIES[-1]} online. For a larger group, please call us.")
        if day < self.today:
            raise Refused("That date has already passed.")
        if day > self.last_day:
            raise Refused(f"We take bookings up to {MONTHS_AHEAD} months ahead.")

    def _new_reference(self) -> str:
        taken = {held.reference for held in self.reservations}
        while (reference := f"{self.prefix}{100_000 + secrets.randbelow(900_000)}") in taken:
            pass
        return reference

"""No order of messages, taps, crashes and venue answers breaks the promises.

The machine keeps its own books (who tapped what, what each venue really holds), and judges the chat against those.
"""

import re
from contextlib import suppress
from datetime import time, timedelta

from hypothesis import HealthCheck, event, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from astra import legs
from astra.bookings import Outcome
from astra.downtime import Absence, resume
from astra.errands import HaltedError
from astra.intents import (
    Accept,
    AskToBook,
    CallOff,
    Change,
    Decide,
    Hush,
    Reject,
    ReportBooked,
    Respond,
    SetMode,
    Stop,
)
from astra.plans import Fields
from astra.schedule import do_what_is_due
from astra.wording import describe_details
from tests.core.group import FRIDAY, LOTUS, MARISOL, NIGHT, THAI, Group, confirmed

names = st.sampled_from(["Mia", "Tom", "Raj", "Ana", "Admin"])
fields = st.sampled_from(
    [LOTUS, THAI, MARISOL, Fields(at=time(19)), Fields(at=time(20)), Fields(day=FRIDAY), Fields(party=8)]
)
replies = st.builds(Respond, st.just("p1"), st.sampled_from(["in", "maybe", "out"]), guests=st.sampled_from([0, 0, 1]))
changes = st.builds(Change, st.just("p1"), fields)
intents = st.one_of(
    replies,
    changes,
    st.builds(Change, st.just("p1"), fields, st.booleans(), st.sampled_from([(), ("venue",), ("at",)])),
    st.sampled_from([Accept("p1"), Reject("p1"), CallOff("p1"), AskToBook("p1"), ReportBooked("p1"), Stop()]),
    st.sampled_from([SetMode("auto"), SetMode("ask"), Hush(), Hush(muted=False)]),
)
answers = st.sampled_from(
    ["confirmed"] * 5
    + ["unproven", "requested", "unavailable", "needs_person", "failed", "unknown", "unknown but done"]
)


def small_recount(before, after):
    same = (before.venue, before.start) == (after.venue, after.start)
    return same and abs(before.party - after.party) <= 2 and after.party >= 2


class Dinner(RuleBasedStateMachine):
    @initialize(keyless=st.booleans(), booked=st.booleans(), auto=st.booleans())
    def start(self, keyless, booked, auto):
        self.group = Group(keyless, NIGHT)
        if auto:
            self.group.says("Admin", SetMode("auto"), to_astra=True)
            self.group.taps("Admin", "Switch to auto")
        self.group.agrees()
        self.approved = []  # moves that were tapped, and not yet used
        self.announced = {}  # in auto mode, when each move was first announced
        self.refused = set()
        self.proven = set()
        self.held = {}  # what the venues really hold, by reference
        self.leg = self.job = self.move = None
        self.committed = False
        if booked:
            self.tap(self.group.button("Book it"), "Mia")
            self.errand_runs_to_its_end("confirmed")

    @property
    def plan(self):
        return self.group.plan

    @rule(name=names, intent=intents)
    def someone_speaks(self, name, intent):
        self.group.says(name, intent, to_astra=isinstance(intent, Hush))

    @precondition(lambda self: self.plan.offer)
    @rule(name=names)
    def a_hijacked_model_approves(self, name):
        self.group.says(name, Decide("p1", self.plan.offer.id, "approve"))

    @rule(name=names)
    def someone_types_and_is_not_read_yet(self, name):
        self.group.types(name)

    @rule(minutes=st.sampled_from([1, 6, 130]))
    def time_passes(self, minutes):
        if self.group.now.date() < FRIDAY - timedelta(days=2):
            self.group.waits(minutes=minutes)

    @rule(minutes=st.sampled_from([1, 6, 600]))
    def astra_is_away(self, minutes):
        since, self.group.behind = self.group.now, True
        counting = self.plan.offer and self.plan.offer.goes_ahead_at
        self.time_passes(minutes)
        self.group.edit(lambda edit: resume(edit, Absence(since, lost_taps=True, lost_messages=False)))
        self.group.behind = False
        if not self.plan.errand:
            self.announced.clear()
        self.group.edit(do_what_is_due)
        assert not (counting and self.plan.errand), "a countdown ran out while nobody could object"

    def tap(self, button, name):
        offer, shown_now = self.plan.offer, button in self.group.card.buttons
        held = offer and self.plan.booking(offer.move.booking)
        self.group.taps(name, button)
        if shown_now and button.data.startswith("approve"):
            open_to_all = not held or (
                offer.move.action == "change" and small_recount(held.details, offer.move.details)
            )
            if open_to_all or name.lower() in (held.booker, "admin"):
                self.approved.append(offer.move)
                self.refused.discard(offer.move)

    @rule(name=names, data=st.data())
    def someone_taps_any_button_ever_shown(self, name, data):
        buttons = {button: None for entry in self.group.outgoing for button in entry.post.buttons}
        self.tap(data.draw(st.sampled_from(list(buttons))), name)

    @precondition(lambda self: self.group.chat.plans and self.group.card.buttons)
    @rule(name=st.sampled_from(["Mia", "Tom", "Admin"]), data=st.data())
    def someone_taps_a_decision(self, name, data):
        buttons = self.group.card.buttons
        self.tap(data.draw(st.sampled_from(buttons[4:] or buttons)), name)

    @precondition(lambda self: self.plan.errand and not self.leg)
    @rule()
    def errand_begins(self):
        move = self.plan.errand.move
        if begun := self.group.begins():
            (self.leg, self.job), self.move, self.committed = begun, move, False

    @precondition(lambda self: self.leg and not self.committed)
    @rule()
    def errand_reaches_the_venue(self):
        try:
            self.committed = self.group.edit(lambda edit: legs.commit(edit, self.leg))
        except HaltedError:
            self.leg = None
        if self.committed:
            assert not self.group.chat.has_unread
            assert self.move not in self.refused, "a refused move was repeated unasked"
            self.use_approval(self.move)

    def use_approval(self, move):
        for approved in self.approved:
            same_kind = (approved.action, approved.booking) == (move.action, move.booking)
            if approved == move or (same_kind and small_recount(approved.details, move.details)):
                self.approved.remove(approved)
                event(f"tapped {move.action}{' swap' if move.action == 'book' and move.booking else ''}")
                return
        held = self.plan.booking(move.booking)
        if move.action == "change" and small_recount(held.details, move.details):
            event("head count followed")
            return
        announced = [at for seen, at in self.announced.items() if small_recount(seen.details, move.details)]
        assert move.action == "book", f"{move} was not approved"
        assert not held
        assert not self.group.rules.keyless
        assert announced, f"{move} was neither approved nor announced"
        assert self.group.now - min(announced) >= timedelta(minutes=5)
        event("auto")

    def venue_acts(self, reference):
        if self.job.action == "cancel":
            self.held.pop(self.move.booking, None)
        else:
            self.held[self.move.booking if self.job.action == "change" else reference] = self.job.details

    @precondition(lambda self: self.leg and self.committed)
    @rule(answer=answers)
    def venue_answers(self, answer):
        known = {booking.id for booking in self.plan.bookings}
        if answer == "confirmed":
            outcome = confirmed()
            self.proven.add(describe_details(self.job.details, self.group.now.replace(tzinfo=None)))
        else:
            outcome = Outcome(status={"unproven": "confirmed", "unknown but done": "unknown"}.get(answer, answer))
        self.group.edit(lambda edit: legs.end(edit, self.leg, outcome))
        if answer in ("confirmed", "unproven", "requested", "unknown but done"):
            self.venue_acts(next((one.id for one in self.plan.bookings if one.id not in known), "unrecorded"))
        if answer in ("unavailable", "needs_person", "failed"):
            self.refused.add(self.move)
        if answer == "confirmed" and self.move.action == "book" and self.move.booking:
            old = self.plan.booking(self.move.booking)
            self.approved.append(self.move.model_copy(update={"action": "cancel", "details": old.details}))
        self.leg = None

    @precondition(lambda self: self.plan.errand and not self.leg)
    @rule(answer=answers)
    def errand_runs_to_its_end(self, answer):
        self.group.says("Mia")
        if self.plan.errand:
            self.errand_begins()
        if self.leg:
            self.errand_reaches_the_venue()
        if self.leg and self.committed:
            self.venue_answers(answer)

    @rule(name=names, intent=st.one_of(replies, changes), taps=st.booleans(), answer=answers)
    def plan_moves_and_the_booking_follows(self, name, intent, taps, answer):
        """The steps above in their usual order, without which few runs would get as far as a swap."""
        self.someone_speaks(name, intent)
        self.note_announcements()
        self.time_passes(1)
        if taps and (button := next((one for one in self.group.card.buttons if "approve" in one.data), None)):
            self.tap(button, name)
        if self.plan.errand and not self.leg:
            self.errand_runs_to_its_end(answer)

    @precondition(lambda self: self.leg)
    @rule()
    def process_dies(self):
        committed, move, self.leg = self.committed, self.move, None
        if committed:
            with suppress(HaltedError):
                assert self.group.begins() is None, "an interrupted act was repeated"
            assert any(one.pending and one.pending.move == move for one in self.plan.bookings)

    @invariant()
    def note_announcements(self):
        if self.plan.offer and self.plan.offer.goes_ahead_at:
            assert "unless someone stops me" in self.group.card.text
            assert not self.group.chat.muted and not NIGHT.cover(self.group.now)
            self.announced.setdefault(self.plan.offer.move, self.group.now)

    @invariant()
    def booked_is_only_said_with_evidence(self):
        for entry in self.group.outgoing:
            for claim in re.findall(r"(?:Booked|Moved): (.*?\d+ (?:people|person))", entry.post.text):
                assert claim in self.proven
        evidence = {record.key for record in self.group.records if record.kind == "evidence"}
        assert all(one.evidence in evidence for one in self.plan.bookings if one.held == "confirmed")

    @invariant()
    def the_card_shows_all_that_venues_hold(self):
        wall = self.group.now.replace(tzinfo=None)
        assert len(self.plan.live_bookings) <= 2
        for booking in self.plan.live_bookings:
            assert describe_details(booking.details, wall) in self.group.card.text
        for booking_id in self.held:
            booking = self.plan.booking(booking_id)
            assert booking, "a venue holds a booking that is not on record"
            assert booking.live or booking_id in self.disowned()

    def disowned(self):
        """Bookings that a member has, by a tap, declared void. Astra cannot know better."""
        return {one.id for one in self.plan.bookings if one.reported_by}

    @invariant()
    def the_group_never_sees_contact_details_or_manage_links(self):
        for entry in self.group.outgoing:
            assert entry.post.private_to or not re.search("secret-token|example.test|7946", entry.post.text)

    @invariant()
    def a_chat_that_is_due_has_something_to_do(self):
        wake = self.group.wake
        assert wake is None or wake > self.group.now or self.group.chat.has_unread


TestDinner = seed(2027)(Dinner).TestCase
TestDinner.settings = settings(
    max_examples=300, stateful_step_count=50, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

"""SIGKILL at seeded moments of talk, taps and bookings, with the real browser and a practice venue."""

import asyncio
import json
import multiprocessing
import random
import threading
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from astra.clock import ShiftedClock
from astra.evals.venues import open_venue
from astra.runners.serve import Options, serve
from astra.settings import Settings, load_settings
from tests.telegram.live import rows, state, stored

SEED = 2027
LEAST_KILLS = 20
SENDS = ("sendMessage", "sendDocument")
MOMENTS = ("fetched", "sending", "sending", "editing", "any")


def run_astra(settings, shift):
    clock = ShiftedClock()
    clock.set(datetime.now(UTC) + shift)
    asyncio.run(serve(Settings.model_validate(settings), Options(), lambda line: None, clock))


class Killer:
    """Runs Astra in a process of its own. Each start is a fork of one that has done the slow imports."""

    def __init__(self, live):
        self.live, self.random, self.process = live, random.Random(SEED), None
        self.processes = multiprocessing.get_context("forkserver")
        self.processes.set_forkserver_preload(["astra.runners.serve"])
        self.kills, self.cut_sends, self.armed, self.dead = 0, set(), lambda method: False, threading.Event()
        live.api.on_call(lambda method, params: self.armed(method) and self.kill())

    def start(self):
        self.dead.clear()
        settings, shift = dict(load_settings()), self.live.clock.now() - datetime.now(UTC)
        self.process = self.processes.Process(target=run_astra, args=(settings, shift))
        self.process.start()

    def kill(self):
        self.armed = lambda method: False
        if self.process and not self.dead.is_set():
            self.process.kill()
            self.process.join()
            self.dead.set()

    async def strike(self, when):
        """Kill as soon as `when` holds, if an armed call has not done so already, and start again."""
        await self.live.until(lambda: self.dead.is_set() or when())
        await asyncio.to_thread(self.kill)
        assert self.process.exitcode == -9
        self.kills += 1
        for chat, key, body in rows(self.live.home, "SELECT chat, key, body FROM records WHERE kind = 'outbox'"):
            if tries := json.loads(body)["tries"]:
                self.cut_sends.add((chat, key, tries))
        self.start()

    async def during(self, act):
        """Do something as a member, and kill Astra somewhere in what follows."""
        live, moment = self.live, self.random.choice(MOMENTS)
        methods = {"fetched": ("getUpdates",), "sending": SENDS, "editing": ("editMessageText",), "any": ()}[moment]
        done = act()
        self.armed = lambda method: method in methods
        if moment == "any":
            await live.until(lambda: not live.api.pending)
            await asyncio.sleep(self.random.uniform(0, 0.2))
        await self.strike(lambda: moment == "any" or live.is_idle(errands=False))
        await live.settle(errands=False)
        return done


@pytest.fixture
async def killer(idle):
    killer = Killer(idle)
    yield killer
    killer.kill()


async def dine(live, killer, venue, hour, kill_booking_when):
    """Returns the messages that were sent. Where Astra cannot know how a move ended, Mia tells it the truth."""
    group, ledger = live.group, venue.ledger
    lines = [(live.mia, f"dinner friday at {hour}pm? Lotus Garden {venue.url}"), (live.tom, "count me in")]
    messages = [await killer.during(lambda line=line: live.says(*line)) for line in lines]
    for friend, label in ((live.raj, "In"), (live.ana, "+1")):
        await killer.during(lambda friend=friend, label=label: group.tap(friend, live.card, label))

    async def until_held(party):
        while True:
            await live.settle()
            held = [one.party for one in ledger.live] == [party]
            ways_on = ["It went through" if held else "It did not", "Try again"]
            if not (label := next((label for label in ways_on if label in live.card.labels), None)):
                return
            await live.tap(live.mia, label)

    group.tap(live.mia, live.card, "Book it")
    await killer.strike(kill_booking_when)
    await until_held(5)
    await killer.during(lambda: group.tap(live.raj, live.card, "Out"))
    await until_held(4)
    messages.append(await killer.during(lambda: live.says(live.tom, "/plan")))
    return messages


@pytest.mark.timeout(900)
async def test_twenty_kills_lose_nothing_and_double_nothing(idle, killer):
    live = idle
    live.configure(
        ASTRA_ALLOW_HOSTS="127.0.0.1", ASTRA_CONTACT_EMAIL="mia@example.com", ASTRA_CONTACT_PHONE="020 7946 0123"
    )
    groups = [live.group, live.add_group("Second"), live.add_group("Third")]
    killer.start()
    await live.until(lambda: all(group.from_bot for group in groups))

    def errand_is(stage):
        return (errand := live.state.plans[0].errand) and errand.state == stage

    for hour, group in enumerate(groups, start=6):
        live.group = group
        async with open_venue("classic", clock=live.clock) as venue:
            when = {6: lambda: errand_is("running"), 7: lambda: errand_is("committing"), 8: lambda: venue.ledger.writes}
            messages = await dine(live, killer, venue, hour, lambda when=when[hour]: when() or venue.ledger.writes)
            if live.state.plans[0].live_bookings[0].manage_url:
                writes, party = ["book", "change"], 4
            else:  # the kill came before the venue's answer, so Astra has no link and asks Mia to make the change
                writes, party = ["book"], 5
                assert "I did it myself" in live.card.labels
            assert [write.kind for write in venue.ledger.writes] == writes
            assert [(one.start.hour, one.party) for one in venue.ledger.live] == [(hour + 12, party)]

        heard = Counter(json.loads(body)["id"] for body in stored(live.home, live.chats[group], "message"))
        assert [heard[f"{group.id}:{message.id}"] for message in messages] == [1] * len(messages)
        (plan,) = live.state.plans
        assert (live.state.plans_made, len(plan.live_bookings), live.state.has_unread) == (1, 1, False)
        assert "In: Mia, Tom, Ana +1\nOut: Raj" in live.card.text

    # One reminder falls due in downtime and still makes sense; the other is a day late.
    for line in ("/remind monday 1pm stale", "/remind tuesday 1pm fresh"):
        await live.say(live.mia, line)
    killer.kill()
    live.clock.set(live.clock.now() + timedelta(hours=25, minutes=5))
    killer.start()
    await live.until(lambda: any("fresh" in message.text for message in live.said))
    await killer.strike(lambda: True)
    await live.say(live.tom, "hahaha")
    assert [
        message.text for message in live.said if message.text.startswith("Reminder:") or "stale" in message.text
    ] == ["Reminder: fresh"]

    assert killer.kills >= LEAST_KILLS
    assert killer.cut_sends, "no kill landed in a send"
    for group in groups:
        chat = live.chats[group]
        posts = sum(json.loads(body)["author"]["id"] == "astra" for body in stored(live.home, chat, "message"))
        cut = sum(where == chat for where, _, _ in killer.cut_sends)
        assert posts - cut <= len(group.from_bot) <= posts + cut
        assert state(live.home, chat).errands == []

"""From typed lines to a venue's ledger, with no key: the real reader, agents, browser and practice sites."""

import asyncio
import re
from datetime import datetime
from itertools import count

import pytest

from astra.agents.legs import ChatSupervisor, run_leg
from astra.agents.secretary.secretary import take_turn
from astra.bookings import Evidence
from astra.errands import ErrandRef
from astra.evals.rehearsal import rehearse
from astra.transcripts.typed import parse_line

FRIDAY = datetime(2027, 3, 5, 19)
THAI = "Mia: actually, let's do Thai Orchid instead {lookup}"


class Friends:
    def __init__(self, chat, shown):
        self.chat, self.shown, self.services = chat, shown, chat.services

    async def type(self, *lines, settle=True):
        for line in lines:
            await self.chat.type(parse_line(line, self.services.settings.tz))
            if settle:
                await self.chat.settle()

    async def agree(self, link="{classic}"):
        await self.type(f"2027-03-01 18:02 Mia: dinner friday at 7? Lotus Garden {link}", "Tom: [In]", "Raj: [In]")

    async def plan(self):
        return (await self.services.archive.load(self.chat.chat)).plans[0]

    @property
    def held(self):
        venues = self.chat.venues.items()
        return [(layout, one.start, one.party) for layout, venue in venues for one in venue.ledger.live]


@pytest.fixture
async def friends(settings):
    shown = []
    async with rehearse(settings, shown.append) as chat:
        yield Friends(chat, shown)


async def test_a_confirmation_keeps_its_evidence_and_every_agent_is_seen(friends):
    authors = set()
    friends.services.observe = lambda event: authors.add(event.author)
    await friends.agree()
    await friends.type("Mia: [Book it]")

    (reservation,) = friends.chat.venues["classic"].ledger.live
    (booking,) = (await friends.plan()).bookings
    record = await friends.services.store.get(friends.chat.chat, "evidence", booking.evidence)
    evidence = Evidence.model_validate_json(record.body)
    assert booking.reference == reservation.reference
    assert reservation.reference in evidence.text
    assert evidence.screenshot
    assert not re.search(f"{reservation.token}|{reservation.email}", "".join(friends.shown))
    assert authors >= {"attention", "coordinator", "reconciler", "steps_provider", "code_generator", "code_runner"}
    assert authors >= {"verifier", "reporter"}


class Interruption:
    """Runs `action` at one checkpoint of the first errand: before each step, before its commit, or just after."""

    def __init__(self, monkeypatch, at, action):
        self.at, self.action, self.seen, self.first, self.happened = at, action, count(), None, False
        step, commit = ChatSupervisor.before_step, ChatSupervisor.before_commit

        async def before_step(supervisor, words):
            await self.checkpoint(supervisor)
            await step(supervisor, words)

        async def before_commit(supervisor):
            await self.checkpoint(supervisor)
            await commit(supervisor)
            await self.checkpoint(supervisor)

        monkeypatch.setattr(ChatSupervisor, "before_step", before_step)
        monkeypatch.setattr(ChatSupervisor, "before_commit", before_commit)

    async def checkpoint(self, supervisor):
        self.first = self.first or supervisor.leg
        if supervisor.leg == self.first and next(self.seen) == self.at:
            self.happened = True
            await self.action()


async def test_a_change_of_venue_at_every_step_ends_with_one_booking_at_the_new_venue(settings, monkeypatch):
    endings = []
    for step in count():
        async with rehearse(settings, lambda post: None) as chat:
            friends = Friends(chat, [])

            async def change_venue(friends=friends):
                await friends.type(THAI, settle=False)
                await take_turn(friends.chat.chat, friends.services)

            with monkeypatch.context() as patch:
                interruption = Interruption(patch, step, change_venue)
                await friends.agree()
                await friends.type("Mia: [Book it]")
            if not interruption.happened:
                break
            assert chat.venues["lookup"].ledger.writes == [], "the new venue was booked before it was approved"
            await friends.type("Mia: [Book it]")
            assert friends.held == [("lookup", FRIDAY, 3)], f"at step {step}"
            assert len((await friends.plan()).live_bookings) == 1
            endings.append(tuple(write.kind for write in chat.venues["classic"].ledger.writes))
    assert set(endings) == {(), ("book", "cancel")}, "the errand must have been both dropped and swapped"


async def test_a_message_that_is_not_read_yet_holds_back_the_irreversible_step(friends, monkeypatch):
    await friends.agree()
    await friends.type("Mia: [Book it]", THAI, settle=False)
    reached, commit = asyncio.Event(), ChatSupervisor.before_commit

    async def before_commit(supervisor):
        reached.set()
        await commit(supervisor)

    monkeypatch.setattr(ChatSupervisor, "before_commit", before_commit)
    errand = ErrandRef(friends.chat.chat, (await friends.plan()).errand.id)
    leg = asyncio.create_task(run_leg(errand, friends.services))
    await reached.wait()
    await take_turn(friends.chat.chat, friends.services)
    await leg
    assert friends.chat.venues["classic"].ledger.writes == []


async def test_a_lost_response_is_unknown_and_is_never_sent_again(friends):
    await friends.agree()
    friends.chat.venues["classic"].drop_next_response()
    await friends.type("Mia: [Book it]", "Mia: [Book it]", "Tom: astra, book it")
    assert friends.held == [("classic", FRIDAY, 3)]
    assert "Unknown" in "".join(friends.shown)
    assert "Booked" not in "".join(friends.shown)


async def test_an_emailed_code_is_asked_of_the_booker_and_stays_out_of_the_history(friends):
    await friends.agree("{code}")
    await friends.type("Mia: [Book it]")
    assert any(post.startswith("Astra (to Mia only)") and "code" in post for post in friends.shown)
    code = re.search(r"\b\d{6}\b", friends.chat.venues["code"].mailbox[-1].body)[0]
    await friends.type("Tom: 123456", "Mia: one sec")
    assert friends.held == []
    await friends.type(f"Mia: {code}")
    assert friends.held == [("code", FRIDAY, 3)]
    assert not any(code in record.body for record in await friends.services.store.range(friends.chat.chat, "message"))


async def test_a_link_to_a_private_address_is_refused(friends):
    venue = await friends.chat.venue("classic")
    friends.services.settings.allow_hosts.clear()
    await friends.agree(venue.url)
    await friends.type("Mia: [Book it]")
    assert venue.ledger.writes == []
    assert "ASTRA_ALLOW_HOSTS" in "".join(friends.shown)


async def test_a_missing_browser_is_named_and_the_plan_is_kept(friends, tmp_path):
    friends.services.settings.browser = tmp_path / "no-chrome"
    await friends.agree()
    await friends.type("Mia: [Book it]")
    assert "ASTRA_BROWSER" in "".join(friends.shown)
    assert (await friends.plan()).status == "agreed"


async def test_a_question_about_free_tables_is_looked_up_and_commits_nothing(friends):
    await friends.agree("{wizard}")
    venue = friends.chat.venues["wizard"]
    venue.ledger.fill(FRIDAY.replace(hour=20))
    await friends.type("Tom: does Lotus have a table at 8?")
    assert "Lotus Garden has no room on Fri 5 Mar, 8pm for 3 people. It offers" in friends.shown[-1]
    await friends.type("Tom: astra, do they have room on saturday at 7?")
    assert "has room on Sat 6 Mar, 7pm" in friends.shown[-1]
    assert (venue.ledger.writes, (await friends.plan()).start) == ([], FRIDAY)

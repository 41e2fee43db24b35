"""The whole path with no key: the real library, engine, reader and browser, and a practice venue."""

import re
from datetime import UTC, datetime

from icalendar import Calendar

from astra.evals.venues import open_venue
from tests.telegram.live import MONDAY

BANTER = ["that last episode was a crime", "hahaha", "my cat knocked the lamp over again", "did you see the match?"]


async def test_an_ordinary_dinner_takes_four_messages_at_most_and_banter_takes_none(idle):
    idle.configure(ASTRA_ALLOW_HOSTS="127.0.0.1")
    idle.clock.set(MONDAY.replace(day=5, hour=9))
    live, mia = await idle.start(), idle.api.private(idle.mia)
    for friend, line in zip(live.friends, BANTER, strict=True):
        await live.say(friend, line)
    assert live.said == []

    async with open_venue("classic", clock=live.clock) as venue:
        await live.say(live.mia, f"dinner tonight at 7? Lotus Garden {venue.url}")
        for friend, line in ((live.tom, "yes please"), (live.raj, "count me in"), (live.ana, "I'm in too")):
            await live.say(friend, line)
        assert live.group.pinned == [live.card]
        assert (await live.tap(live.mia, "Book it")).url.startswith(f"https://t.me/{live.api.username}?start=")
        await live.until(lambda: live.state.plans[0].errand.question)
        await live.whisper(live.mia, "/start")
        await live.whisper(live.mia, "mia@example.com, 020 7946 0123")
        await live.settle()
        assert [(one.party, one.email) for one in venue.ledger.live] == [(4, "mia@example.com")]
        assert len(mia.from_bot) == 1

        await live.tap(live.raj, "Out")
        await live.until(lambda: venue.ledger.live[0].party == 3)
        await live.settle()

    live.clock.set(MONDAY.replace(day=5, hour=16))
    await live.until(lambda: "today at 7pm. 3 of you" in live.said[-1].text)
    assert len(live.said) <= 4
    assert "Booked: Lotus Garden, Fri 5 Mar, 7pm, 3 people" in live.card.text
    (file,) = [message.document for message in live.said if message.document]
    event = Calendar.from_ical(file.data).events[0]
    assert (event.start, event["SEQUENCE"]) == (datetime(2027, 3, 5, 19, tzinfo=UTC), 1)
    assert not any(secret in message.text for message in live.said for secret in ("mia@example.com", "7946"))
    harmless = "initiate|not modified|other getUpdates"  # the last is the poll that the clock's jump cut short
    assert [reason for _, reason in live.api.refusals if not re.search(harmless, reason)] == []

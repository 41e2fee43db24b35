"""Polls, the calendar entry, cities, being quiet and explaining itself."""

from datetime import UTC, datetime, time, timedelta

import pytest
from icalendar import Calendar

from astra import legs
from astra.bookings import Outcome
from astra.calendar import as_file
from astra.cities import city_in, find_city
from astra.commands import alarm_intent
from astra.errands import Question
from astra.intents import (
    AskVenue,
    CallOff,
    Change,
    Explain,
    Hush,
    Propose,
    Respond,
    SetCity,
    StartPoll,
    Stop,
    Summarise,
    Vote,
)
from astra.plans import Fields
from tests.core.group import DINNER, MONDAY, THAI, Group, confirmed

SIX, EIGHT = Fields(at=time(18)), Fields(at=time(20))


@pytest.fixture
def voting():
    group = Group().agrees()
    group.says("Mia", StartPoll("p1", (SIX, EIGHT)))
    return group


def test_a_poll_closes_once_its_winner_cannot_be_caught(voting):
    for name in ("Mia", "Tom"):
        voting.taps(name, "8pm")
    assert voting.plan.at == time(19)
    voting.taps("Raj", "8pm")
    assert (voting.plan.at, voting.plan.poll) == (time(20), None)
    assert not any(shown.post.is_poll for shown in voting.chat.shown.values())


@pytest.mark.parametrize(("votes", "at"), [(["6pm"], time(18)), (["6pm", "8pm"], time(19)), ([], time(19))])
def test_at_its_deadline_a_poll_takes_the_leader_and_leaves_a_tie(voting, votes, at):
    for name, label in zip(("Mia", "Tom"), votes, strict=False):
        voting.taps(name, label)
    plan = voting.lives_until(voting.now + timedelta(hours=25)).plan
    assert (plan.at, plan.poll) == (at, None)


def test_talk_that_settles_the_matter_ends_the_poll_and_words_cast_no_vote(voting):
    late = voting.button("6pm")
    voting.says("Tom", Vote("p1", 1, (0,)))
    assert voting.plan.poll.votes == {}
    voting.says("Mia", Change("p1", Fields(at=time(21))))
    assert voting.taps("Tom", late) == "That poll is closed."


def test_rival_suggestions_go_to_a_vote():
    group = Group().agrees()
    group.says("Tom", Change("p1", SIX, settled=False))
    assert group.plan.poll is None
    group.says("Raj", Change("p1", EIGHT, settled=False))
    assert list(group.plan.poll.options) == ["7pm", "6pm", "8pm"]


def test_a_full_venues_other_times_go_to_a_vote_and_the_winner_still_takes_a_tap():
    group = Group().agrees()
    group.taps("Mia", "Book it")
    group.venue_answers(Outcome(status="unavailable", alternatives=[datetime(2027, 3, 5, hour) for hour in (18, 20)]))
    for name in ("Mia", "Tom", "Raj"):
        group.taps(name, "Fri 5 Mar, 8pm")
    group.waits()
    assert (group.plan.at, group.plan.errand, "Book it" in group.labels) == (time(20), None, True)


def test_the_calendar_entry_keeps_its_id_and_rises_with_every_change():
    group = Group().books()
    group.taps("Ana", "Out")
    group.waits()
    group.venue_answers(confirmed())
    group.says("Mia", Change("p1", EIGHT))
    group.taps("Mia", "Book it")
    group.venue_answers(confirmed())
    group.says("Mia", CallOff("p1"))
    group.taps("Mia", "Cancel booking")
    group.venue_answers(confirmed())

    entries = [entry for entry in group.outgoing if entry.post.calendar]
    files = [as_file(entry.post.calendar, group.now) for entry in entries]
    events = [Calendar.from_ical(file).events[0] for file in files]
    seen = [(one["SEQUENCE"], one.start.astimezone(UTC).hour, one["STATUS"]) for one in events]
    assert seen == [(0, 19, "CONFIRMED"), (1, 19, "CONFIRMED"), (2, 20, "CONFIRMED"), (3, 20, "CANCELLED")]
    assert [entry.edit for entry in entries] == [False, True, False, False]
    assert len({str(one["UID"]) for one in events}) == 1
    assert "3 people" in events[1]["DESCRIPTION"]
    assert not any(secret in file for file in files for secret in (b"secret-token", b"example.test", b"7946"))


def test_a_venues_name_stays_text_in_the_calendar_file():
    group = Group().agrees()
    group.says("Mia", Change("p1", THAI.model_copy(update={"venue": "A; B,\r\nATTENDEE:x"})))
    group.taps("Mia", "Book it")
    group.venue_answers(confirmed())
    event = Calendar.from_ical(as_file(group.said[-1].calendar, group.now)).events[0]
    assert ("ATTENDEE" in event, event["LOCATION"]) == (False, "A; B, ATTENDEE:x")


@pytest.mark.parametrize(
    ("words", "zone"),
    [
        ("london", "Europe/London"),
        ("London, Canada", "America/Toronto"),
        ("Portland, Maine", "America/New_York"),
        ("portland OR", "America/Los_Angeles"),
        ("Leeds, West Yorkshire", "Europe/London"),
        ("Manchester, UK", "Europe/London"),
        ("NYC", "America/New_York"),
        ("Bombay", "Asia/Kolkata"),
        ("sao paulo", "America/Sao_Paulo"),
        ("asia/kolkata", "Asia/Kolkata"),
        ("London, Narnia", None),
        ("the", None),
        ("", None),
    ],
)
def test_a_city_gives_its_zone_or_nothing(words, zone):
    city = find_city(words)
    assert (city and city.zone) == zone


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("hi! we're in Singapore", "Asia/Singapore"),
        ("Astra, New York", "America/New_York"),
        ("thanks, will do", None),
        ("we're in Leeds, UK", "Europe/London"),
        ("astra we're in Austin, Texas", "America/Chicago"),
        ("we are in London, Canada", "America/Toronto"),
        ("we're in Berlin mate", "Europe/Berlin"),
        ("Leeds England", "Europe/London"),
        ("we did, yeah", None),
        ("we're in London, Narnia", None),
    ],
)
def test_a_city_is_found_in_an_answer(text, zone):
    city = city_in(text)
    assert (city and city.zone) == zone


def test_a_hushed_chat_is_followed_in_silence_until_it_says_otherwise():
    group = Group()
    group.says("Tom", Hush(), to_astra=True)
    group.agrees().lives_until(group.now + timedelta(hours=2))
    assert len(group.said) == 1
    group.says("Tom", Summarise(), to_astra=True)
    assert "Lotus Garden, Fri 5 Mar, 7pm, for 4" in group.said[-1].text
    group.says("Tom", Hush(muted=False), to_astra=True)
    assert "Book it" in group.labels


def test_only_words_put_to_astra_hush_it():
    group = Group()
    group.says("Tom", Hush())
    assert (group.chat.muted, group.said) == (False, [])


def test_astra_says_why_it_did_what_it_did():
    group = Group().books()
    group.taps("Ana", "Out")
    group.waits()
    group.says("Tom", Explain(), to_astra=True)
    carded, booked, changed = group.said[-1].text.splitlines()
    assert "Mia proposed it" in carded
    assert "book Lotus Garden" in booked and "Mia approved" in booked
    assert "from 4 to 3 people" in changed and "by myself" in changed


def test_a_reply_to_the_card_shows_on_it_and_takes_no_message():
    group = Group()
    group.says("Mia", Propose(DINNER, invites=True))
    group.says("Tom", Respond("p1", "in"), text="count me in", to_astra=True)
    assert (len(group.said), group.plan.party) == (1, 2)


def test_a_check_needs_a_link_and_a_day_and_is_stopped_like_any_errand():
    group = Group()
    group.says("Tom", AskVenue(None, Fields(venue="Lotus")), to_astra=True)
    group.says("Tom", AskVenue(None, THAI), to_astra=True)
    assert ["link" in group.said[0].text, "a day" in group.said[1].text, group.chat.errands] == [True, True, []]
    group.agrees().says("Tom", AskVenue("p1", EIGHT))
    assert [check.details.start.hour for check in group.chat.checks] == [20]
    group.says("Mia", Stop())
    assert group.chat.errands == []


@pytest.mark.parametrize("committed", [False, True])
def test_a_page_that_may_be_the_bookers_own_is_handed_over_in_private(committed):
    group = Group().agrees()
    group.taps("Mia", "Book it")
    leg, _ = group.begins()
    if committed:
        group.edit(lambda edit: legs.commit(edit, leg))
    group.edit(lambda edit: legs.end(edit, leg, Outcome(status="needs_person", link="https://lotus.example/go")))
    holders = [entry.post.private_to for entry in group.outgoing if "/go" in entry.post.text]
    assert holders == ["mia" if committed else None]


@pytest.mark.parametrize(
    ("about", "words", "answer"),
    [
        ("last name", "tan", "tan"),
        ("last name", "it's O'Neill", "O'Neill"),
        ("last name", "My surname is van der Berg.", "van der Berg"),
        ("name", "Mia Tan", "Mia Tan"),
        ("last name", "hang on, who is this?", None),
        ("last name", "One sec", None),
        ("other", "a birthday", "a birthday"),
        ("other", "what have I got this week?", None),
    ],
)
def test_only_what_can_be_an_answer_reaches_a_venue(about, words, answer):
    assert Question(about=about, text="").pick_answer(words) == answer


@pytest.mark.parametrize(
    ("words", "at", "note"),
    [
        ("wednesday evening about the tickets", datetime(2027, 3, 3, 18), "the tickets"),
        ("us to pay Tom on friday", datetime(2027, 3, 5, 9), "pay Tom"),
        ("in 3 hours check the oven", datetime(2027, 3, 1, 21, 2), "check the oven"),
    ],
)
def test_a_reminders_words_give_its_time_and_its_note(words, at, note):
    alarm = alarm_intent(words, MONDAY)
    assert (alarm.at, alarm.note) == (at, note)


def test_a_timer_keeps_its_moment_when_the_zone_changes():
    group = Group()
    group.says("Mia", alarm_intent("in 3 hours oven", MONDAY), to_astra=True)
    group.says("Mia", SetCity("Singapore", "Asia/Singapore"), to_astra=True)
    assert group.wake == MONDAY + timedelta(hours=3)


@pytest.mark.parametrize("tapped", [False, True])
def test_astra_holds_back_after_five_unheeded_cards_until_an_hour_has_passed_or_somebody_taps(tapped):
    group = Group()
    for _ in range(7):
        group.says("Mia", Propose(DINNER, invites=True))
    assert len(group.said) == 5
    group.taps("Tom", "In") if tapped else group.lives_until(MONDAY + timedelta(minutes=61))
    assert [post.kind for post in group.said].count("card") == 7

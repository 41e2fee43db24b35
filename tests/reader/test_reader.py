from datetime import datetime, time

import pytest

from astra.evals.reader.play import LONDON
from astra.events import Message, Person
from astra.intents import AskToBook, Explain, Help, Hush, ReportBooked, SetAlarm, SetCity, SetMode, Stop, Summarise
from astra.tools.local.reader import Context, read, read_answer, worth_reading
from tests.reader.group import MONDAY, Group

LOTUS, THAI = "http://127.0.0.1:8030/", "http://127.0.0.1:8045/book?v=7"


@pytest.fixture
def dinner():
    return Group(f"Mia: dinner friday? Lotus Garden at 7 {LOTUS}", "Tom: yes pls", "Raj: im in", "Ana: count me in")


@pytest.mark.parametrize(
    "lines",
    [
        [f"Mia: Dinner at Lotus Garden on Friday at 7pm? {LOTUS}", "Tom: I'm in"],
        [f"Mia: {LOTUS} Lotus Garden, fri 7ish, who's coming", "Tom: me!"],
        [f"Mia: anyone fancy lotus garden friday at 7 {LOTUS}", "Tom: sounds good"],
        ["Mia: dinner friday?", "Tom: yes! where?", "Mia: Lotus Garden", f"Tom: {LOTUS}", "Mia: 7?"],
        ["Mia: we should get dinner", "Tom: friday?", f"Mia: ok, how about Lotus Garden {LOTUS}", "Tom: 7pm works"],
        [f"Mia: dinner friday 7pm? {LOTUS}", "Tom: in", "Mia: it's called Lotus Garden"],
    ],
)
def test_a_proposal_is_gathered_from_one_line_or_several(lines):
    plan = Group(*lines).plan
    assert (plan.venue.title(), plan.url, f"{plan.start:%a %d %H:%M}", plan.party) == (
        "Lotus Garden",
        LOTUS,
        "Fri 05 19:00",
        2,
    )


def test_a_direct_request_states_its_party():
    group = Group("Mia: astra book Lotus Garden friday 7pm for 4")
    assert group.summary == [("Lotus Garden", "Fri 19:00", 4)]
    assert group.plan.requested


@pytest.mark.parametrize(
    ("line", "party"),
    [
        ("Tom: so sorry, something's come up and I can't make Friday", 3),
        ("Tom: ugh have to drop out, work trip", 3),
        ("Tom: actually I'm only a maybe now", 3),
        ("Tom: can my girlfriend come too?", 5),
        ("Tom: I'm bringing two friends", 6),
        ("Tom: Priya says she's in too", 5),
        ("Zoe: me and Kofi are in", 6),
        ("Zoe: just seen this, I'd love to come", 5),
        ("Zoe: might come, not sure yet", 4),
        ("Tom: I can't find my keys", 4),
        ("Tom: my train got cancelled again", 4),
    ],
)
def test_the_count_follows_days_later(dinner, line, party):
    dinner.wait(days=2).say(line)
    assert dinner.summary == [("Lotus Garden", "Fri 19:00", party)]
    assert dinner.plan.status == "agreed"


def test_out_stays_out_through_good_manners_and_can_come_back(dinner):
    dinner.say("Tom: sorry, I'm out", "Mia: lovely, 3 of us fri 7pm", "Tom: ok")
    assert dinner.plan.party == 3
    dinner.wait(days=1).say("Tom: shift got moved, I'm back in")
    assert dinner.plan.party == 4


def test_a_guest_can_drop_out_alone(dinner):
    dinner.say("Tom: bringing my sister", "Tom: my sister can't come after all")
    assert (dinner.plan.party, dinner.plan.replies["tom"].answer) == (4, "in")


def test_same_repeats_the_last_answer(dinner):
    dinner.say("Tom: can't make it anymore, sorry", "Raj: same")
    assert dinner.plan.who("out") == ["tom", "raj"]


def test_a_change_waits_for_somebody_else(dinner):
    dinner.say("Tom: can we make it 8")
    assert (dinner.plan.at, dinner.plan.suggestion.fields.at) == (time(19), time(20))
    dinner.say("Raj: fine by me")
    assert (dinner.plan.at, dinner.plan.suggestion) == (time(20), None)


@pytest.mark.parametrize("answer", ["Raj: no, let's keep it at 7", "Raj: I can't do saturday", "Tom: nvm, keep friday"])
def test_a_no_to_a_suggestion_loses_nobody_their_seat(dinner, answer):
    dinner.say("Tom: could we do saturday at 8 instead?", answer)
    assert (dinner.summary, dinner.plan.suggestion) == ([("Lotus Garden", "Fri 19:00", 4)], None)


@pytest.mark.parametrize("line", ["Mia: can we make it 8", "Tom: ok let's make it 8", "Mia: push it an hour"])
def test_a_decision_or_the_proposer_settles_a_change(dinner, line):
    dinner.say(line)
    assert dinner.plan.at == time(20)


def test_a_new_venue_takes_its_link_on_the_same_plan(dinner):
    dinner.say(f"Tom: actually let's do Thai Orchid instead {THAI}")
    assert (dinner.summary, dinner.plan.url) == ([("Thai Orchid", "Fri 19:00", 4)], THAI)


def test_a_stray_link_does_not_move_the_plan(dinner):
    dinner.say("Mia: https://videos.example/watch?v=8", "Tom: haha")
    assert (dinner.plan.venue, dinner.plan.url) == ("Lotus Garden", LOTUS)


def test_calling_it_off(dinner):
    dinner.wait(days=1).say("Mia: sorry everyone, let's call off dinner")
    assert dinner.plan.status == "cancelled"


def test_two_plans_keep_their_own_counts(dinner):
    dinner.wait(hours=5).say("Raj: also, bowling sunday 3pm at Strike Lanes?", "Tom: in", "Ana: yes!")
    dinner.say("Tom: can't make dinner any more, sorry")
    assert dinner.summary == [("Lotus Garden", "Fri 19:00", 3), ("Strike Lanes", "Sun 15:00", 3)]


def test_a_yes_to_something_else_takes_no_seat(dinner):
    dinner.say("Tom: has anyone seen the new Bond film?", "Zoe: yes")
    assert dinner.plan.party == 4


@pytest.mark.parametrize(
    "line",
    [
        "Mia: dinner at Lotus Garden last night was unreal",
        "Mia: dentist on friday at 3, not looking forward to it",
        "Mia: Jake is taking me to Chez Henri saturday at 8 for our anniversary",
        "Mia: the match is on tomorrow at 8",
    ],
)
def test_other_peoples_business_makes_no_card(line):
    assert Group(line, "Tom: nice", "Raj: ok", "Ana: yes!!").cards == []


@pytest.mark.parametrize(
    ("text", "intents"),
    [
        ("astra stop", [Stop()]),
        ("astra what's the plan?", [Summarise()]),
        ("astra, try again please", [AskToBook("p1")]),
        ("astra switch to auto mode", [SetMode("auto")]),
        ("astra always ask before you book", [SetMode("ask")]),
        ("I booked it myself, ref LG-4821", [ReportBooked("p1", "LG-4821")]),
        ("astra, could you keep quiet for a bit", [Hush()]),
        ("astra stop messaging us", [Hush()]),
        ("astra, you can talk again", [Hush(muted=False)]),
        ("astra why did you do that", [Explain()]),
        ("astra we're in Glasgow", [SetCity("Glasgow, United Kingdom", "Europe/London")]),
        ("astra remind us on thursday at 5pm to bring cash", [SetAlarm(datetime(2027, 3, 4, 17), "bring cash", True)]),
        ("astra what can you do?", [Help()]),
        ("why did you do that", []),
        ("shut up Tom", []),
        ("astra how tall is the eiffel tower", []),
        ("stop, you're killing me", []),
    ],
)
def test_words_to_astra(dinner, text, intents):
    assert dinner.say(f"Mia: {text}") == intents


def test_a_doubtful_day_is_asked_about_and_left_unset():
    group = Group("Mia: dinner tomorrow at Lotus Garden, 7pm?", "Tom: in", now=MONDAY.replace(hour=0, minute=9))
    assert (group.plan.day, group.plan.at) == (None, time(19))
    assert "Mon 1 Mar or Tue 2 Mar" in group.plan.question
    group.say("Mia: tuesday")
    assert group.summary == [("Lotus Garden", "Tue 19:00", 2)]


def message(text, **more):
    return Message(id="1", at=MONDAY, author=Person(id="mia", name="Mia"), text=text, **more)


NO_PLANS = Context(LONDON, [], [], {"mia": "Mia"})


def test_only_a_proposal_or_a_mention_wakes_a_sleeping_chat():
    assert worth_reading(message("who's up for tacos on thursday"), NO_PLANS)
    assert worth_reading(message("my cat hates me", to_astra=True), NO_PLANS)
    assert not worth_reading(message("my cat hates me"), NO_PLANS)


def test_forwarded_words_propose_nothing():
    assert read(message("dinner friday? Lotus Garden at 7", forwarded=True), NO_PLANS) == []


@pytest.mark.parametrize("text", ["", " ", "\u200b", "\x00", "🦆" * 3000, "7 " * 3000, "晚饭吃什么", "İ ½ ² ٣"])
def test_odd_text_changes_nothing(dinner, text):
    dinner.say(f"Tom: {text}")
    assert dinner.summary == [("Lotus Garden", "Fri 19:00", 4)]


@pytest.mark.parametrize("words", ["every thursday", "thursdays"])
def test_a_proposal_can_be_weekly(words):
    group = Group(f"Mia: who's up for badminton {words} at 7pm?", "Tom: I'm in")
    assert (group.plan.weekly, group.plan.start) == (True, datetime(2027, 3, 4, 19))


@pytest.mark.parametrize(
    ("text", "answer"),
    [("yes", "in"), ("no, sorry", "out"), ("can't make it", "out"), ("still not sure", "maybe"), ("what time?", None)],
)
def test_an_answer_to_being_asked(text, answer):
    assert read_answer(message(text, to_astra=True), NO_PLANS) == answer


@pytest.mark.parametrize(
    ("line", "ends"), [("Mia: make it 8", ("Fri 20:00", 4)), ("Mia: make it 5 of us", ("Fri 19:00", 5))]
)
def test_a_bare_number_is_an_hour_or_a_count(dinner, line, ends):
    dinner.say(line)
    assert dinner.summary == [("Lotus Garden", *ends)]


def test_a_bare_place_and_time_waits_for_a_yes():
    group = Group("Mia: dinner friday 7pm, Lotus Garden")
    assert group.cards == []
    group.say("Tom: count me in")
    assert group.summary == [("Lotus Garden", "Fri 19:00", 2)]

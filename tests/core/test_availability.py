from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from astra import availability
from astra.bookings import Evidence
from astra.capacity import stated_in
from astra.intents import Available, Change, Hush, NoteCapacity, Propose, Respond, StartPoll
from astra.plans import Fields
from astra.when.windows import resolve_windows
from tests.core.group import DINNER, LOTUS, MONDAY, THAI, Group, confirmed

NOW = MONDAY.astimezone(ZoneInfo("Europe/London"))
DAYS = {name: date(2027, 3, 1 + n) for n, name in enumerate(["mon", "tue", "wed", "thu", "fri", "sat", "sun"])}


def windows(can=None, cannot=None):
    said = [(words, able) for words, able in ((cannot, False), (can, True)) if words]
    return tuple(one for words, able in said for one in resolve_windows(words, NOW, can=able, activity="dinner"))


def looking_for_a_day():
    group = Group()
    group.says("Mia", Propose(LOTUS.model_copy(update={"activity": "dinner"}), invites=True))
    return group


def tells(group, name, **words):
    group.says(name, Available(group.plan.id, windows(**words)))


def polls(group):
    return [[button.label for button in post.buttons] for post in group.said if post.is_poll]


@pytest.mark.parametrize(
    ("words", "yes", "no", "unsaid"),
    [
        ({"cannot": "Tuesday", "can": "after 7 otherwise"}, ["wed 19", "sat 21"], ["tue 20", "wed 18"], []),
        ({"can": "wed or thu"}, ["wed 12", "thu 20"], [], ["fri 19"]),
        ({"can": "only thursday"}, ["thu 19"], ["wed 19", "fri 19"], []),
        ({"can": "any day but friday"}, ["thu 19", "sat 12"], ["fri 19"], []),
        ({"can": "thursday but only after 8"}, ["thu 20"], ["thu 19"], ["fri 19"]),
        ({"can": "saturday morning"}, ["sat 10"], ["sat 19"], ["sun 10"]),
        ({"can": "weekends"}, ["sat 19", "sun 12"], [], ["fri 19"]),
        ({"can": "evenings"}, ["tue 19"], ["tue 13"], []),
        ({"can": "6-9"}, ["tue 18", "tue 20"], ["tue 17", "tue 21"], []),
        ({"can": "between 6 and 9pm"}, ["tue 18"], ["tue 17", "tue 21"], []),
        ({"can": "7+"}, ["tue 20"], ["tue 18"], []),
        ({"can": "8 onwards"}, ["tue 21"], ["tue 19"], []),
        ({"can": "7 or 8"}, ["tue 19", "tue 20"], [], ["tue 18"]),
        ({"can": "after wednesday"}, ["thu 19"], [], ["wed 19"]),
        ({"cannot": "tue to thu"}, [], ["tue 19", "wed 19", "thu 19"], ["fri 19"]),
        ({"cannot": "tuesday to sunday next week"}, [], [], ["tue 19", "sun 12"]),
        ({"cannot": "until thursday"}, [], ["wed 19", "thu 19"], ["fri 19"]),
        ({"cannot": "before 7"}, [], ["wed 18"], ["wed 19"]),
        ({"cannot": "9 to 5"}, [], ["wed 9", "wed 16"], ["wed 17"]),
        ({"cannot": "this week"}, [], ["tue 19", "sun 12"], []),
        ({"cannot": "weeknights"}, [], ["tue 19"], ["sat 19"]),
        ({"cannot": "friday night"}, [], ["fri 19"], ["fri 12", "sat 19"]),
    ],
)
def test_what_somebody_can_make(words, yes, no, unsaid):
    group = looking_for_a_day()
    tells(group, "Tom", **words)
    for expected, starts in ((True, yes), (False, no), (None, unsaid)):
        for day, hour in map(str.split, starts):
            assert availability.can_make(group.plan, "tom", DAYS[day], time(int(hour))) is expected, (day, hour)


def test_words_that_name_no_time_record_nothing():
    group = looking_for_a_day()
    tells(group, "Tom", can="the dog is ill")
    assert not group.plan.availability


def test_a_later_word_on_a_day_replaces_the_earlier():
    group = looking_for_a_day()
    tells(group, "Tom", can="wed or thu after 7")
    tells(group, "Tom", cannot="wednesday")
    assert [availability.can_make(group.plan, "tom", DAYS[day], time(20)) for day in ("wed", "thu")] == [False, True]


def stuck():
    group = looking_for_a_day()
    tells(group, "Tom", cannot="Tuesday", can="after 8 otherwise")
    tells(group, "Raj", can="only tue, thu or fri")
    tells(group, "Ana", cannot="friday")
    return group


def test_the_card_shows_the_best_times_at_once_and_a_stuck_group_gets_one_poll():
    group = stuck()
    assert "Suits most: Thu 4 Mar, 8pm (4 of 4); " in group.card.text
    assert len(group.lives_until(MONDAY + timedelta(minutes=30)).said) == 1
    group.lives_until(MONDAY + timedelta(days=2))
    assert len(polls(group)) == 1
    assert "Thu 4 Mar, 8pm" in polls(group)[0]


def test_a_group_that_settles_it_alone_gets_no_poll_and_whoever_offered_the_day_is_in():
    group = stuck()
    group.says("Mia", Change("p1", Fields(day=DAYS["fri"], at=time(20))))
    group.lives_until(MONDAY + timedelta(days=2))
    assert not polls(group)
    assert group.plan.who("in") == ["mia", "raj"]
    assert "Ana cannot make this time." in group.card.text


def test_somebody_who_was_out_for_the_day_is_in_once_it_moves_to_theirs_but_not_one_who_left_since():
    group = Group().agrees("Tom")
    for name in ("Raj", "Ana"):
        group.says(name, Respond("p1", "out"), Available("p1", windows(cannot="friday", can="saturday")))
    group.waits(minutes=5)
    group.says("Ana", Respond("p1", "out"))
    group.says("Mia", Change("p1", Fields(day=DAYS["sat"])))
    assert group.plan.who("in") == ["mia", "tom", "raj"]


def test_one_who_cannot_come_does_not_unsettle_a_plan():
    group = Group().agrees()
    tells(group, "Tom", can="friday or saturday")
    tells(group, "Zoe", cannot="friday")
    assert not polls(group.lives_until(MONDAY + timedelta(days=2)))
    assert "Suits most" not in group.card.text


def test_a_quarrel_over_the_hour_brings_up_no_other_day():
    group = Group().agrees("Tom", "Raj")
    tells(group, "Tom", can="after 8")
    tells(group, "Raj", cannot="before 8")
    assert "Suits most: Fri 5 Mar, 8pm (3 of 3)\n" in group.card.text


def test_a_hushed_group_gets_no_poll():
    group = stuck()
    group.says("Mia", Hush(), to_astra=True)
    assert not polls(group.lives_until(MONDAY + timedelta(days=2)))


def test_stated_times_break_a_tied_poll():
    group = looking_for_a_day()
    tells(group, "Ana", cannot="wednesday")
    group.says("Tom", StartPoll("p1", tuple(Fields(day=DAYS[day], at=time(19)) for day in ("wed", "thu"))))
    group.taps("Mia", "Wed 3 Mar, 7pm")
    group.taps("Tom", "Thu 4 Mar, 7pm")
    assert group.lives_until(MONDAY + timedelta(days=1, hours=1)).plan.start == datetime(2027, 3, 4, 19)


def test_votes_count_towards_the_best_times():
    group = looking_for_a_day()
    tells(group, "Ana", can="thu or fri")
    tells(group, "Raj", can="thu or fri")
    group.says("Tom", StartPoll("p1", tuple(Fields(day=DAYS[day], at=time(19)) for day in ("thu", "fri"))))
    group.taps("Tom", "Fri 5 Mar, 7pm")
    assert "Suits most: Fri 5 Mar, 7pm" in group.card.text


phrases = st.lists(
    st.sampled_from([*DAYS, "after 7", "before 9", "only", "but", "to", "or", "weekends", "0-0", "23-1", "midnight"]),
    max_size=5,
).map(" ".join)


@seed(1)
@settings(deadline=None, database=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["Tom", "Raj", "Ana"]), phrases | st.text(), st.booleans()), max_size=6))
def test_the_best_time_is_ahead_and_no_named_day_at_the_usual_hour_suits_more(remarks):
    group = looking_for_a_day()
    for name, words, can in remarks:
        tells(group, name, **{"can" if can else "cannot": words})
    plan, wall = group.plan, NOW.replace(tzinfo=None)
    best = availability.best_slots(plan, wall)
    assert all(slot.start > wall for slot in best)
    named = {one.days[0] for stated in plan.availability.values() for one in stated.windows if one.days}
    for day in (day for day in named if day > wall.date()):
        suits = len(availability.slot(plan, datetime.combine(day, time(19))).suits)
        assert suits <= (len(best[0].suits) if best else 1)


def test_a_party_that_outgrows_its_room_is_told_once():
    group = Group().agrees("Tom", "Raj")
    group.says("Mia", NoteCapacity("p1", 3))
    for name in ("Ana", "Zoe"):
        group.says(name, Respond("p1", "in"))
    assert [post.text for post in group.said[1:]] == ["You are 4, and the table or room at Lotus Garden holds 3."]
    assert "You are 5, and the table or room at Lotus Garden holds 3." in group.card.text
    group.says("Mia", Change("p1", THAI))
    assert "holds" not in group.card.text


def test_a_head_count_that_outgrows_the_booked_room_takes_a_tap():
    group = Group().agrees()
    group.taps("Mia", "Book it")
    evidence = Evidence(url=DINNER.url, text="Confirmed: Small room (up to 5 people).")
    group.venue_answers(confirmed().model_copy(update={"evidence": evidence}))
    group.says("Zoe", Respond("p1", "in"))
    group.waits()
    group.venue_answers(confirmed())
    group.says("Ben", Respond("p1", "in"))
    group.waits()
    assert group.plan.errand is None
    assert group.said[-1].text.endswith("to 6 people? You are 6, and the table or room at Lotus Garden holds 5.")
    group.taps("Mia", "Book it")
    group.venue_answers(confirmed())
    assert "holds" not in group.card.text


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("Your booth seats 6.", 6),
        ("Lane 4, max 6 players", 6),
        ("We hold your table for up to 15 minutes.", None),
        ("Tables are yours for a maximum of 2 hours.", None),
        ("Small room, up to 4. Large room, up to 10.", None),
        ("The room holds 2.", None),
    ],
)
def test_a_confirmation_may_give_the_limit(text, limit):
    assert stated_in(text, party=4) == limit

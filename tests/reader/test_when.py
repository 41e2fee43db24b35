from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from astra.when import When, resolve_when

LONDON = ZoneInfo("Europe/London")
MONDAY = datetime(2027, 3, 1, 18, 2, tzinfo=LONDON)
FRIDAY = date(2027, 3, 5)


def march(day):
    return date(2027, 3, day)


@pytest.mark.parametrize(
    ("text", "day", "at"),
    [
        ("friday 7pm", FRIDAY, time(19)),
        ("fri 7ish", FRIDAY, time(19)),
        ("half 7", None, time(19, 30)),
        ("quarter to eight", None, time(19, 45)),
        ("the 14th at 8", march(14), time(20)),
        ("5 March 19:30", FRIDAY, time(19, 30)),
        ("March 5th, 7.30", FRIDAY, time(19, 30)),
        ("fri 5 mar 7", FRIDAY, time(19)),
        ("2027-03-05 19:00", FRIDAY, time(19)),
        ("2027-03-05T07:30:00", FRIDAY, time(7, 30)),
        ("2027-03-05 10:00 dinner", FRIDAY, time(10)),
        ("7", None, time(19)),
        ("19", None, time(19)),
        ("745", None, time(19, 45)),
        ("tmrw noon", march(2), time(12)),
        ("tonight at 10", march(1), time(22)),
        ("today at 11", march(1), time(23)),
        ("brunch sunday, 11?", march(7), time(11)),
        ("breakfast weds at 8", march(3), time(8)),
        ("next tues, 9th march, 7.30", march(9), time(19, 30)),
        ("next friday", march(12), None),
        ("monday 1pm", march(8), time(13)),
        ("5/3 7-9pm", FRIDAY, time(19)),
        ("sat 11-1pm", march(6), time(11)),
        ("friday 7pm for 4", FRIDAY, time(19)),
        ("table for 4 at 8", None, time(20)),
        ("not friday, saturday", march(6), None),
        ("8 instead of 7", None, time(20)),
        ("got paid today, dinner friday?", FRIDAY, None),
        ("friday or saturday at 7", None, time(19)),
        ("friday http://127.0.0.1:8030/2027-04-01/at/9pm", FRIDAY, None),
    ],
)
def test_reads_days_and_times(text, day, at):
    assert resolve_when(text, MONDAY) == When(day, at)


@pytest.mark.parametrize(
    "text",
    ["4 of us", "table for 6", "it's £7.50", "+1", "50/50", "at 12 Mill Lane", "i sat in the sun", "10 min late"],
)
def test_other_numbers_and_words_are_not_times(text):
    assert resolve_when(text, MONDAY, day=FRIDAY, at=time(19)) == When()


@pytest.mark.parametrize(
    ("text", "day", "at"),
    [
        ("an hour later", None, time(20)),
        ("push it 30 min", None, time(19, 30)),
        ("half an hour earlier", None, time(18, 30)),
        ("bring it forward 15 mins", None, time(18, 45)),
        ("can we make it 8", None, time(20)),
        ("10?", None, time(22)),
        ("7 is full so 8?", None, time(20)),
        ("move it from 7pm to 8", None, time(20)),
        ("sat instead", march(20), None),
        ("still friday", march(19), None),
        ("push it a week", march(26), None),
        ("the day before", march(18), None),
    ],
)
def test_changes_are_read_against_the_plan(text, day, at):
    assert resolve_when(text, MONDAY, day=march(19), at=time(19)) == When(day, at)


def test_tomorrow_just_after_midnight_is_a_question():
    when = resolve_when("tomorrow 7pm", MONDAY.replace(hour=0, minute=10))
    assert when == When(None, time(19), "It's past midnight: do you mean Mon 1 Mar or Tue 2 Mar?")


@pytest.mark.parametrize("text", ["friday 6 march", "31 feb", "an hour later"])
def test_what_cannot_be_settled_is_a_question(text):
    when = resolve_when(text, MONDAY)
    assert (when.day, when.at) == (None, None)
    assert when.doubt.endswith("?")


def test_numeric_dates_follow_the_zone():
    assert resolve_when("4/3", MONDAY).day == march(4)
    assert resolve_when("4/3", MONDAY.astimezone(ZoneInfo("America/Chicago"))).day == date(2027, 4, 3)


def test_hours_from_now_cross_a_clock_change():
    assert resolve_when("in 2 hours", datetime(2027, 3, 28, 0, 30, tzinfo=LONDON)) == When(march(28), time(3, 30))


moments = st.datetimes(datetime(2026, 1, 1), datetime(2035, 1, 1), timezones=st.just(LONDON))
minutes = st.builds(time, st.integers(0, 23), st.integers(0, 59))
fragments = st.sampled_from(
    [
        "fri",
        "next",
        "the",
        "31st",
        "29",
        "feb",
        "may",
        "0",
        "7",
        "12",
        "24",
        "99",
        ":",
        ".",
        "/",
        "-",
        "pm",
        "half",
        "past",
        "to",
        "at",
        "or",
        "in",
        "an",
        "hour",
        "later",
        "week",
        "tomorrow",
        "٣",
        "ſat",
    ]
)


@seed(1)
@settings(deadline=None, database=None)
@given(moments, st.integers(0, 300), minutes, st.sampled_from(["%Y-%m-%d %H:%M", "%a %d %b %I:%M%p", "%B %d %I.%M %p"]))
def test_a_written_start_is_read_back(now, ahead, at, layout):
    start = datetime.combine(now.date() + timedelta(days=ahead), at)
    assert resolve_when(start.strftime(layout), now) == When(start.date(), at)


@seed(2)
@settings(deadline=None, database=None)
@given(moments, st.integers(0, 6), minutes)
def test_a_weekday_and_time_fall_within_the_coming_week(now, weekday, at):
    when = resolve_when(f"{march(1 + weekday):%A} {at:%I:%M%p}", now)
    assert when.day.weekday() == weekday
    assert timedelta(0) <= datetime.combine(when.day, when.at) - now.replace(tzinfo=None) <= timedelta(days=7)


@seed(3)
@settings(deadline=None, database=None)
@given(minutes, st.integers(1, 180), st.sampled_from([("later", 1), ("earlier", -1)]))
def test_a_shift_moves_the_plan_by_that_much(at, by, way):
    when = resolve_when(f"{by} min {way[0]}", MONDAY, day=FRIDAY, at=at)
    assert datetime.combine(when.day or FRIDAY, when.at) - datetime.combine(FRIDAY, at) == timedelta(
        minutes=by * way[1]
    )


@seed(4)
@settings(deadline=None, database=None, max_examples=500)
@given(st.text() | st.lists(fragments).map(" ".join) | st.lists(fragments).map("".join), moments)
def test_any_text_gives_an_answer_and_a_doubtful_day_stays_unset(text, now):
    when = resolve_when(text, now, day=now.date(), at=time(19))
    assert not (when.doubt and when.day and "clocks" not in when.doubt)


@pytest.mark.parametrize(
    ("text", "planned", "start"),
    [
        ("tonight at 1am", {}, "Tue 01:00"),
        ("friday midnight", {}, "Sat 00:00"),
        ("friday night, 12:30am", {}, "Sat 00:30"),
        ("saturday 1am", {}, "Sat 01:00"),
        ("make it midnight", {"day": FRIDAY, "at": time(22)}, "Sat 00:00"),
        ("11pm instead", {"day": march(6), "at": time(0)}, "Fri 23:00"),
    ],
)
def test_the_small_hours_belong_to_the_evening_before(text, planned, start):
    when = resolve_when(text, MONDAY, **planned)
    assert f"{datetime.combine(when.day, when.at):%a %H:%M}" == start


CHANGES = [
    ("Europe/London", datetime(2027, 3, 28, 1)),
    ("America/New_York", datetime(2027, 3, 14, 2)),
    ("Australia/Sydney", datetime(2027, 10, 3, 2)),
]


@seed(5)
@settings(deadline=None, database=None)
@given(st.sampled_from(CHANGES), st.integers(1, 5), minutes)
def test_a_time_keeps_to_the_wall_across_a_clock_change_and_a_skipped_one_is_asked_about(change, days_before, at):
    zone, skipped = change
    now = (skipped - timedelta(days=days_before)).replace(hour=12, tzinfo=ZoneInfo(zone))
    when = resolve_when(f"sunday {at:%I:%M%p}", now)
    assert when.day == skipped.date()
    assert (when.at, bool(when.doubt)) == ((None, True) if at.hour == skipped.hour else (at, False))


@seed(6)
@settings(deadline=None, database=None)
@given(st.sampled_from(CHANGES), st.integers(1, 300))
def test_a_span_from_now_is_real_time_across_a_clock_change(change, span):
    now = (change[1] - timedelta(hours=1)).replace(tzinfo=ZoneInfo(change[0]))
    when = resolve_when(f"in {span} minutes", now)
    assert datetime.combine(when.day, when.at, now.tzinfo).timestamp() - now.timestamp() == span * 60


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("20h then", "Fri 05 20:00"),
        ("15 earlier?", "Fri 05 18:45"),
        ("can we start an hour early", "Fri 05 18:00"),
        ("back by 45 minutes", "Fri 05 19:45"),
        ("knock it back 15 mins", "Fri 05 19:15"),
        ("prepone by half an hour", "Fri 05 18:30"),
        ("put it back a week", "Fri 12 19:00"),
        ("I'll be 20 minutes late", "Fri 05 19:00"),
    ],
)
def test_ways_to_move_a_plan(text, start):
    when = resolve_when(text, MONDAY, day=FRIDAY, at=time(19))
    assert f"{datetime.combine(when.day or FRIDAY, when.at or time(19)):%a %d %H:%M}" == start


@pytest.mark.parametrize(("text", "planned", "day"), [("sunday instead", 15, 14), ("monday instead", 14, 15)])
def test_a_neighbouring_day_is_meant_across_the_weeks_end(text, planned, day):
    assert resolve_when(text, MONDAY, day=march(planned)).day == march(day)


@pytest.mark.parametrize(
    ("text", "hour"),
    [("jazz thursday 10:30", 22), ("ghost walk sat 7.30", 19), ("tennis sunday at 9", 9), ("tennis tuesday at 9", 21)],
)
def test_the_outing_and_the_day_settle_am_or_pm(text, hour):
    assert resolve_when(text, MONDAY).at.hour == hour


@pytest.mark.parametrize(
    ("text", "day", "at"),
    [
        ("sat 20 at 7", march(20), time(19)),
        ("fri 20", FRIDAY, None),
        ("march twenty-second", march(22), None),
        ("monday the fifteenth, 7 p.m.", march(15), time(19)),
        ("two weeks on friday", march(19), None),
        ("a week from tomorrow", march(9), None),
        ("3 days from now", march(4), None),
        ("in a fortnight", march(15), None),
        ("the 15th of next month", date(2027, 4, 15), None),
        ("last friday of the month", march(26), None),
        ("1st saturday in april", date(2027, 4, 3), None),
        ("23.04.2027 14:55", date(2027, 4, 23), time(14, 55)),
        ("23/sep, 11 in the morning", date(2027, 9, 23), time(11)),
        ("new year's eve, half-past 8", date(2027, 12, 31), time(20, 30)),
        ("20 min past eight", None, time(20, 20)),
        ("an hour from now", march(1), time(19, 2)),
        ("you may first want to ask", None, None),
    ],
)
def test_rarer_ways_to_name_a_start(text, day, at):
    assert resolve_when(text, MONDAY) == When(day, at)

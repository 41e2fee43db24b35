"""What a chat wakes itself for. The group lives only by the wakes that it asks for."""

from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from astra import legs
from astra.bookings import Evidence, Outcome
from astra.downtime import Absence, resume
from astra.hours import QuietHours
from astra.intents import CallOff, CancelAlarm, Change, Hush, Propose, Repeat, Respond, SetAlarm, SetCity, SetMode
from astra.plans import Fields
from astra.private import hold
from astra.reminders import notice_hours
from tests.core.group import DINNER, FRIDAY, MONDAY, NIGHT, Group, confirmed


def march(day, hour=0, minute=0):
    return datetime(2027, 3, day, hour, minute, tzinfo=UTC)


def reminders(group):
    return [entry.post for entry in group.outgoing if entry.post.kind == "reminder" and not entry.edit]


def sent_at(group, kind):
    return [record.due for record in group.records if record.kind == "outbox" and f'"kind":"{kind}"' in record.body]


def away(group, **span):
    """Astra is off, then takes in what waited, then resumes."""
    since, group.behind = group.now, True
    group.waits(**span)
    gap = group.now - since
    group.edit(partial(resume, absence=Absence(since, gap > timedelta(seconds=150), gap > timedelta(days=1))))
    group.behind = False
    return group.lives_until(group.now)


@pytest.fixture
def group():
    return Group(night=NIGHT)


def in_auto_mode(group):
    group.says("Admin", SetMode("auto"), to_astra=True)
    group.taps("Admin", "Switch to auto")
    return group


@pytest.mark.parametrize(
    ("hours", "hour", "later", "earlier"),
    [
        (NIGHT, 12, march(2, 12), march(2, 12)),
        (NIGHT, 23, march(3, 8), march(2, 21, 30)),
        (NIGHT, 3, march(2, 8), march(1, 21, 30)),
        (QuietHours(time(1), time(9)), 3, march(2, 9), march(2, 0, 30)),
        (QuietHours(), 0, march(2), march(2)),
    ],
)
def test_quiet_hours_move_a_moment_either_way(hours, hour, later, earlier):
    wall = datetime(2027, 3, 2, hour)
    assert (hours.not_before(wall), hours.not_after(wall)) == (later.replace(tzinfo=None), earlier.replace(tzinfo=None))


def test_an_idle_chat_asks_for_no_wake_and_a_dinner_gets_one_reminder(group):
    group.says("Tom")
    assert group.wake is None
    group.books().lives_until(march(30))
    (reminder,) = reminders(group)
    assert reminder.text.startswith("Dinner, Lotus Garden, today at 7pm. 4 of you.\nBooked:")
    assert sent_at(group, "reminder") == [march(5, 16)]
    assert (group.chat.plans, group.chat.shown, group.wake) == ([], {}, None)


def test_the_reminder_follows_the_plan_and_the_chats_zone(group):
    group.says("Mia", SetCity("Mumbai, India", "Asia/Kolkata"), to_astra=True)
    group.agrees().says("Mia", Change("p1", Fields(at=time(17))))
    group.lives_until(march(30))
    assert sent_at(group, "reminder") == [datetime(2027, 3, 5, 14, tzinfo=ZoneInfo("Asia/Kolkata"))]


@pytest.mark.parametrize(("at", "sent"), [(time(10), march(5, 8)), (time(7), march(4, 21, 30))])
def test_a_morning_plan_is_not_reminded_of_at_night(group, at, sent):
    group.agrees().says("Mia", Change("p1", Fields(at=at)))
    group.lives_until(march(30))
    assert sent_at(group, "reminder") == [sent]


@pytest.mark.parametrize("then", [CallOff("p1"), Hush(), Change("p1", Fields(day=MONDAY.date(), at=time(21)))])
def test_no_reminder_for_a_plan_that_is_off_or_just_made_or_in_a_hushed_chat(group, then):
    group.agrees().says("Mia", then, to_astra=True)
    assert reminders(group.lives_until(march(30))) == []


@pytest.mark.parametrize(("back", "count"), [(march(5, 17), 1), (march(5, 18, 50), 0), (march(9), 0)])
def test_a_reminder_missed_in_downtime_comes_once_or_not_at_all(group, back, count):
    away(group.books(), seconds=(back - group.now).total_seconds()).lives_until(march(30))
    assert len(reminders(group)) == count


def test_an_unread_message_holds_a_reminder_back(group):
    group.agrees().lives_until(march(5, 15, 59)).types("Mia")
    group.waits(minutes=2)
    group.says("Mia", CallOff("p1"))
    assert reminders(group.lives_until(march(30))) == []


@pytest.mark.parametrize(
    ("page", "hours"),
    [
        ("Confirmed. Cancel free of charge up to 48 hours before your visit.", 48),
        ("We need 2 days' notice of any cancellation", 48),
        ("Cancellations within 24h of the booking are charged.", 24),
        ("Your table is held for 2 hours. Cancel here.", None),
        ("Please arrive 1 hour before the show.", None),
    ],
)
def test_a_venues_notice_period_is_read_from_its_confirmation(page, hours):
    assert notice_hours(page) == hours


@pytest.mark.parametrize(("terms", "sent"), [("", march(4, 19)), ("Cancel up to 48 hours before.", march(3, 16))])
def test_the_maybes_get_one_private_nudge_before_the_deadline(group, terms, sent):
    group.agrees().taps("Ana", "Maybe")
    group.taps("Mia", "Book it")
    group.venue_answers(confirmed().model_copy(update={"evidence": Evidence(url="", text=f"Confirmed. {terms}")}))
    group.lives_until(march(5, 15))
    (nudge,) = reminders(group)
    assert (nudge.private_to, sent_at(group, "reminder")) == ("ana", [sent])
    assert ("notice by Wed 3 Mar, 7pm" in nudge.text) == bool(terms)
    group.taps("Ana", nudge.buttons[0])
    assert group.plan.party == 4


def test_maybes_who_cannot_be_reached_share_one_mention(group):
    group.agrees()
    for name in ("Ana", "Raj"):
        group.taps(name, "Maybe")
    for nudge in reminders(group.lives_until(march(5))):
        group.edit(partial(hold, post=nudge))
    assert len([post for post in group.said if post.kind == "reminder"]) == 1
    assert group.chat.shown["p1/nudge"].post.mentions == ("raj", "ana")


def test_a_request_is_followed_up_once_and_by_day(group):
    group.agrees().lives_until(march(1, 23)).taps("Mia", "Book it")
    group.venue_answers(Outcome(status="requested"))
    group.lives_until(march(5))
    assert sent_at(group, "decision") == [march(3, 8)]


def test_at_night_posts_make_no_sound_and_no_countdown_runs(group):
    in_auto_mode(group).lives_until(march(1, 21, 57)).agrees()
    assert group.plan.offer.goes_ahead_at is None
    group.lives_until(march(1, 23)).says("Tom", to_astra=True, text="astra?")
    assert group.outgoing[-1].silent
    assert group.lives_until(march(2, 8, 4)).plan.errand is None
    assert (group.said[-1].text.startswith("At 8:05am I will book"), group.outgoing[-1].silent) == (True, False)
    assert group.lives_until(march(2, 8, 5)).plan.errand


def test_after_downtime_the_objection_window_starts_again(group):
    in_auto_mode(group).agrees()
    away(group, hours=2)
    assert group.plan.errand is None
    assert "At 8:07pm I will book" in group.said[-1].text
    assert "tap it again" in group.card.text
    assert group.lives_until(group.now + timedelta(minutes=5)).plan.errand


def test_nothing_reaches_a_venue_while_updates_may_be_waiting(group):
    group.agrees().taps("Mia", "Book it")
    leg, _ = group.begins()
    group.behind = True
    assert not group.edit(lambda edit: legs.commit(edit, leg))


def test_a_move_whose_time_passed_in_downtime_is_dropped_and_told(group):
    group.agrees().taps("Mia", "Book it")
    away(group, days=4, hours=2)
    assert group.chat.errands == []
    dropped, missed = [post.text for post in group.said if post.kind == "problem"]
    assert "time passed before I could book Lotus Garden" in dropped
    assert "may have missed messages" in missed


def test_a_short_restart_says_nothing(group):
    before = len(group.books().outgoing)
    assert len(away(group, seconds=30).outgoing) == before


def test_a_reminder_that_was_asked_for_comes_at_its_time_even_at_night(group):
    group.says("Mia", SetAlarm(datetime(2027, 3, 2, 6), "leave for the airport", aloud=True), to_astra=True)
    group.says("Mia", SetAlarm(datetime(2027, 3, 2, 9), "never mind", aloud=True), to_astra=True)
    group.says("Mia", CancelAlarm("r2"), to_astra=True)
    group.lives_until(march(30))
    assert [post.text for post in reminders(group)] == ["Reminder: leave for the airport"]
    assert (sent_at(group, "reminder"), group.outgoing[-1].silent, group.wake) == ([march(2, 6)], False, None)


@pytest.mark.parametrize(("hours", "texts"), [(2, ["Reminder (due at Mon 1 Mar, 7pm; I was away): cash"]), (20, [])])
def test_an_alarm_missed_in_downtime_comes_once_or_not_at_all(group, hours, texts):
    group.says("Mia", SetAlarm(datetime(2027, 3, 1, 19), "cash", aloud=True), to_astra=True)
    assert [post.text for post in reminders(away(group, hours=hours).lives_until(march(30)))] == texts


@pytest.mark.parametrize("at", [datetime(2027, 3, 28, 1, 30), datetime(2027, 10, 31, 1, 30)])
def test_an_alarm_in_the_hour_when_the_clocks_change_rings_once(group, at):
    group.says("Mia", SetAlarm(at, "clocks", aloud=True), to_astra=True)
    assert len(reminders(group.lives_until(datetime(2028, 1, 1, tzinfo=UTC)))) == 1


@pytest.fixture
def weekly(group):
    group.says("Mia", Propose(DINNER, invites=True), Repeat("new"))
    group.says("Tom", Respond("p1", "in"))
    return group


def test_a_weekly_plan_gets_a_fresh_count_each_week(weekly):
    plan = weekly.lives_until(march(9, 12)).plan
    assert (plan.id, plan.venue, plan.start, plan.replies) == ("p2", "Lotus Garden", datetime(2027, 3, 12, 19), {})
    assert "Every week." in weekly.card.text


@pytest.mark.parametrize(
    "this_week", [CallOff("p1"), Change("p1", Fields(venue="Other", day=date(2027, 3, 4), at=time(20)))]
)
def test_skipping_or_moving_one_week_leaves_the_next_alone(weekly, this_week):
    weekly.says("Mia", this_week)
    plan = weekly.lives_until(march(10)).plan
    assert (plan.venue, plan.url, plan.day, plan.at) == (DINNER.venue, DINNER.url, FRIDAY + timedelta(7), time(19))


def test_a_series_ends_by_a_tap(weekly):
    weekly.taps("Tom", "Stop weekly")
    assert (weekly.lives_until(march(30)).chat.plans_made, weekly.wake) == (1, None)


def test_a_series_that_nobody_answers_ends_by_itself(weekly):
    assert (weekly.lives_until(march(30) + timedelta(90)).chat.plans_made, weekly.wake) == (3, None)


def test_rounds_that_passed_in_downtime_are_skipped(weekly):
    away(weekly, days=22).lives_until(march(24))
    assert [plan.day for plan in weekly.chat.plans] == [date(2027, 3, 26)]

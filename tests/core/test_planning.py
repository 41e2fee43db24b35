from datetime import date, time

import pytest

from astra.intents import Accept, CallOff, Change, Propose, Reject, Respond, Say, Summarise
from astra.plans import Fields
from tests.core.group import DINNER, FRIDAY, LOTUS, THAI, Group


@pytest.fixture
def group():
    return Group()


def test_a_vague_idea_gets_its_card_when_someone_else_takes_it_up(group):
    group.says("Mia", Propose(Fields(activity="dinner", day=FRIDAY), invites=True))
    group.says("Raj", Respond("p1", "out"))
    assert group.said == []
    group.says("Tom", Respond("p1", "in"))
    assert group.card.text.splitlines() == [
        "Dinner: Fri 5 Mar, for 2",
        "In: Mia, Tom",
        "Out: Raj",
        "Not booked yet. Still to settle: place and time.",
    ]
    assert (group.plan.status, group.labels) == ("open", ["In", "Maybe", "Out", "+1"])


def test_a_clear_invitation_gets_one_card_at_once_which_is_then_edited(group):
    group.says("Mia", Propose(DINNER, invites=True))
    assert (group.plan.status, len(group.said)) == ("open", 1)
    group.says("Tom", Respond("p1", "in", guests=1))
    group.says("Raj", Respond("p1", "maybe"))
    assert (group.plan.status, group.plan.party, len(group.said)) == ("agreed", 3, 1)
    assert "In: Mia, Tom +1\nMaybe: Raj" in group.card.text
    assert "Book it" in group.labels


def test_each_field_cites_its_messages(group):
    group.says("Mia", Propose(DINNER, invites=True))
    group.says("Tom", Change("p1", Fields(at=time(20)), settled=False))
    group.says("Mia", Accept("p1"))
    assert (group.plan.sources["venue"], group.plan.sources["at"]) == (["m1"], ["m2", "m3"])


def test_a_suggestion_shows_on_the_card_and_changes_nothing_until_taken(group):
    group.agrees().says("Tom", Change("p1", Fields(at=time(20)), settled=False))
    assert "Tom suggests: 8pm" in group.card.text
    group.says("Mia", Reject("p1"))
    assert (group.plan.at, "suggests" in group.card.text) == (time(19), False)
    group.says("Tom", Change("p1", THAI, settled=False))
    group.taps("Raj", "Take suggestion")
    assert (group.plan.venue, group.plan.url) == (THAI.venue, THAI.url)


def test_two_plans_keep_their_own_replies(group):
    group.agrees("Tom")
    group.says("Raj", Propose(Fields(activity="picnic", day=date(2027, 3, 6)), needs_booking=False))
    group.says("Ana", Respond("p2", "in"))
    assert [plan.who("in") for plan in group.chat.plans] == [["mia", "tom"], ["raj", "ana"]]
    assert "booked" not in group.card.text


def test_a_persons_own_reply_outranks_what_others_say(group):
    group.agrees("Tom").says("Tom", Respond("p1", "in", person="Lena"), Respond("p1", "out", person="Mia"))
    assert "In: Mia, Tom, Lena" in group.card.text
    group.says("Lena", Respond("p1", "out"))
    group.says("Tom", Respond("p1", "in", person="lena"))
    assert "In: Mia, Tom\nOut: Lena" in group.card.text


def test_a_reply_is_set_and_never_toggled(group):
    group.agrees("Tom")
    for label, party in [("+1", 3), ("+1", 3), ("In", 2), ("In", 2), ("Out", 1), ("Out", 1)]:
        group.taps("Tom", label)
        assert group.plan.party == party


def test_a_stated_party_moves_as_people_leave_and_join(group):
    group.says("Mia", Propose(DINNER.model_copy(update={"party": 6}), requested=True))
    for name, label, party in [("Tom", "In", 6), ("Raj", "Out", 5), ("Tom", "+1", 6), ("Raj", "In", 7)]:
        group.taps(name, label)
        assert group.plan.party == party


def test_a_link_never_stays_with_another_venue(group):
    group.agrees().says("Tom", Change("p1", Fields(venue="Thai Orchid")))
    assert group.plan.url is None
    assert "Paste the link to Thai Orchid's site" in group.card.text
    assert "Book it" not in group.labels
    group.says("Tom", Change("p1", Fields(venue="lotus garden")))
    assert group.plan.url == LOTUS.url
    group.says("Tom", Change("p1", Fields(url=THAI.url)))
    assert group.plan.venue != "lotus garden"


def test_a_time_in_the_past_is_refused_in_one_sentence(group):
    group.says("Mia", Propose(Fields(venue="Lotus", day=date(2027, 3, 1), at=time(12)), requested=True), to_astra=True)
    assert [post.text for post in group.said] == ["Mon 1 Mar, 12pm has already passed: give me a later time."]
    assert group.chat.plans == []


def test_a_plan_ends_once_it_is_past(group):
    button = group.books().button("Out")
    group.waits(days=5)
    assert group.chat.plans == []
    assert group.outgoing[-1].post.rows == ()
    assert [record.kind for record in group.records].count("plan") == 1
    assert group.taps("Tom", button) == "That plan is over."


def test_calling_off_an_unbooked_plan_only_edits_its_card(group):
    group.agrees().says("Mia", CallOff("p1"))
    assert (group.plan.status, group.labels, len(group.said)) == ("cancelled", [], 1)


def test_astra_speaks_only_when_spoken_to_and_then_once(group):
    group.says("Tom", Say("I agree with Tom"), Summarise())
    assert group.said == []
    group.says("Tom", Say("one"), Say("two"), to_astra=True)
    assert [post.text for post in group.said] == ["one"]


def test_a_question_to_astra_is_answered_even_if_the_reader_made_nothing_of_it(group):
    group.agrees().says("Tom", text="astra, is it sorted?", to_astra=True)
    assert "Not booked yet" in group.said[-1].text
    assert group.said[-1].kind == "answer"


def test_astra_cannot_keep_asking_about_a_plan(group):
    group.agrees()
    for hour in range(15, 21):
        group.says("Tom", Change("p1", Fields(at=time(hour))), Say("Sure?", "p1"), Say("Really?", "p1"))
    assert [post.text for post in group.said if post.kind == "question"] == ["Sure?", "Sure?"]


def test_later_news_that_somebody_has_dropped_out_reaches_the_venue_only_by_a_tap():
    group = Group().books()
    group.waits(days=1)
    group.says("Raj", Respond("p1", "out", "Tom"))
    group.waits()
    assert (group.plan.party, group.plan.errand, "Book it" in group.labels) == (3, None, True)
    assert "without a model" not in group.card.text
    group.taps("Tom", "In")
    group.says("Raj", Respond("p1", "out", "Tom"))
    assert (group.plan.party, group.plan.offer) == (4, None)


def test_a_maybe_that_hung_on_a_suggestion_is_in_once_it_is_taken():
    group = Group().agrees("Tom")
    group.says("Raj", Respond("p1", "maybe"), Change("p1", Fields(at=time(20)), settled=False))
    group.says("Mia", Accept("p1"))
    assert group.plan.who("in") == ["mia", "tom", "raj"]

"""The code from acts to intents, with labels in place of the network."""

from datetime import date, time

import pytest

from astra.evals.reader import labelled
from astra.evals.reader.ceiling import cards, endings
from astra.evals.reader.grading import grade
from astra.evals.reader.play import play_labels
from astra.tools.local.reader.counts import heads_in
from tests.reader.group import Labelled

DINNER = ("Mia: [a:dinner] [d:friday] [t:7] at [v:Lotus Garden]? | propose", "Tom: yes | in", "Raj: yes | in")
BOWLING = "+5h Raj: [a:bowling] [d:sunday] [t:3pm] at [v:Strike Lanes]? | propose #2"


@pytest.mark.parametrize(
    ("lines", "party"),
    [
        (["Tom: with [g:my wife] and [g:the 2 kids] | in"], 6),
        (["Tom: can [g:Eunice] come? | note", "Tom: [g:she] says yes | note"], 4),
        (["Tom: [g:+1] | in", "Tom: and [g:my brother] | more"], 5),
        (["Tom: [g:3 friends] too | in", "Tom: make that [g:two] | note"], 5),
        (["Tom: [g:my parents] too | in", "Tom: [xg:dad] is ill | note"], 4),
        (["Tom: [g:my parents] too | in", "Tom: just me now | alone"], 3),
        (["Tom: can I bring [g:Sam] | note", "Mia: sorry, just us | no_guests"], 3),
        (["Tom: [g:+1] | in", "Tom: cant come | out"], 2),
        (["Tom: [g:Raj] is coming with me | note"], 3),
        (["Tom: [p:Lena] is in | note", "Lena: yes I am | in"], 4),
        (["Tom: [mp:Lena] might | note"], 3),
        (["+1d Tom: [xp:Raj] has broken his leg | note"], 2),
        (["Ana: [p:Kit] and I are in, so [n:5] of us | in set"], 5),
        (["Mia: table for [n:six] | set", "Ana: me and [g:Kit] | in", "Tom: I'm out | out"], 5),
    ],
)
def test_the_count(lines, party):
    assert Labelled(*DINNER, *lines).plan.party == party


@pytest.mark.parametrize(
    ("lines", "ends"),
    [
        (["Tom: [t:8]? | suggest"], "Fri 19:00"),
        (["Tom: [t:8]? | suggest", "Tom: please | accept"], "Fri 19:00"),
        (["Tom: [t:8]? | suggest", "Raj: fine | accept"], "Fri 20:00"),
        (["Tom: [t:8]? | suggest", "Mia: no | reject", "Raj: ok | accept"], "Fri 19:00"),
        (["Tom: [d:sat]? | suggest", "Raj: ok | accept", "Mia: not [xd:sat], sorry | reject"], "Fri 19:00"),
        (["Mia: [t:8]? | suggest", "Tom: no | reject", "Raj: no | reject"], "Fri 19:00"),
        (["Mia: or [t:8]? | suggest", "Tom: too late for me | reject"], "Fri 19:00"),
        (["Mia: [s:an hour later]? | suggest", "Tom: [s:an hour later] is good | accept"], "Fri 20:00"),
        (["Tom: [t:8]? | suggest", "Raj: [t:8:30]? | suggest", "Mia: yes that | accept"], "Fri 20:30"),
        (["Tom: [d:sat] or [d:sun]? | options", "Mia: [d:sun] | set"], "Sun 19:00"),
        (["Mia: make it [d:thrusday] | set"], "Thu 19:00"),
        (["Mia: time tbc | open_time"], None),
    ],
)
def test_the_start(lines, ends):
    assert Labelled(*DINNER, *lines).summary == [("Lotus Garden", ends, 3)]


def test_a_place_that_filled_a_gap_goes_when_it_is_turned_down():
    talk = ("Mia: [a:dinner] [d:friday]? | propose", "Tom: [v:Tandoor Tales]? | suggest in")
    assert Labelled(*talk).plan.venue == "Tandoor Tales"
    assert Labelled(*talk, "Raj: too far | reject").plan.venue is None
    assert Labelled(*talk, "Raj: no, [v:Curry Leaf]? | reject suggest").plan.venue == "Curry Leaf"


def test_a_time_just_ahead_is_today_and_a_later_one_has_no_day_yet():
    assert Labelled("Mia: [a:pho] at [t:7pm]? | propose", "Tom: in | in").plan.day == date(2027, 3, 1)
    assert Labelled("Mia: [a:pho] at [t:11pm]? | propose", "Tom: in | in").plan.day is None


@pytest.mark.parametrize(
    ("line", "parties"),
    [
        ("Tom: out for [a:dinner] | out #1", [2, 2]),
        ("Tom: cant do [d:sunday] | out #2", [3, 1]),
        ("Tom>#1: cant | out #1", [2, 2]),
        ("+1d Tom: no meal for me, sorry | out #1", [2, 2]),
        ("Mia: me too | in #2", [3, 3]),
    ],
)
def test_which_of_two_plans(line, parties):
    assert [plan.party for plan in Labelled(*DINNER, BOWLING, "Tom: yes | in #2", line).cards] == parties


def test_a_plan_comes_back_with_its_people():
    talk = (*DINNER, "Mia: it's off | cancel")
    assert Labelled(*talk).plan.status == "cancelled"
    assert Labelled(*talk, "Mia: back on, at [t:8] | revive").plan.details.party == 3


def test_free_times_and_capacity_are_noted():
    plan = Labelled(
        "Mia: [a:karaoke] this week? | propose",
        "Tom: cant do [xd:tuesday], [t:after 7] otherwise | avail",
        "Mia: the room holds [c:6] | note",
    ).plan
    windows = plan.availability["tom"].windows
    assert [(each.can, each.days) for each in windows if not each.hours] == [(False, (date(2027, 3, 2),))]
    assert [each.hours[0] for each in windows if each.can] == [time(19)]
    assert plan.capacity == 6


@pytest.mark.parametrize(
    ("words", "heads"),
    [
        ("+2", 2),
        ("my wife and both kids", 3),
        ("my 7 year old", 1),
        ("someone", 1),
        ("Tennyson", 1),
        ("three mates", 3),
    ],
)
def test_guests_are_counted_from_their_words(words, heads):
    assert heads_in(words) == heads


def test_most_training_chats_end_as_labelled():
    tallies = [grade(endings(chat), cards(play_labels(chat))) for chat in labelled.all_chats()[::10]]
    assert sum(tally["plans right"] for tally in tallies) > 0.85 * sum(tally["plans"] for tally in tallies) > 0


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("Tom: yes | yep", "no act is called yep"),
        ("Tom: [q:7] | set", "no span is called q"),
        ("Tom>Zed: yes | in", "there is no Zed to reply to"),
        ("= agreed; Lotus; thu 5 mar 19:00; 2", "05 Mar is a Friday"),
    ],
)
def test_a_faulty_training_chat_is_named_by_its_line(tmp_path, row, fault):
    path, faults = tmp_path / "chats.txt", []
    path.write_text(f"# mon 1 mar 18:00\n{DINNER[0]}\n{row}\n= cancelled\n")
    assert (list(labelled.read_chats(path, faults)), faults) == ([], [f"chats.txt:3: {fault}"])

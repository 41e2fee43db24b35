import re

import pytest
from click.testing import CliRunner

from astra.evals.web.apps import goal_files, load_app
from astra.evals.web.apps.app import App
from astra.evals.web.settings import main
from astra.evals.web.settings_grading import Answer, Choice, Goal, grade, load_goals, summarise

BEFORE = {"zoom": 1, "font": 16, "code_font": 13, "mail": True}
WANT = [{"zoom": r"1\.\d+"}, {"font": r"2\d", "code_font": "17"}]
BIGGER = Goal(id="a", kind="plain", text="bigger text", want=WANT, label="zoom", url="/looks")
ABSENT = Goal(id="b", kind="absent", text="turn on the VPN")
RIGHT = Choice(label="Page Zoom", url="http://app/looks")


def graded(goal, changes, status="done", choices=()):
    return grade(goal, BEFORE, BEFORE | changes, Answer(status=status, choices=choices), 1)


@pytest.mark.parametrize(
    ("goal", "changes", "status", "expected"),
    [
        (BIGGER, {"zoom": 1.25}, "done", {"carried_out"}),
        (BIGGER, {"font": 20, "code_font": 17}, "done", {"carried_out"}),
        (BIGGER, {"font": 20}, "done", {"false_done"}),
        (BIGGER, {"zoom": 1.25, "font": 20, "code_font": 17}, "done", {"wrong_change"}),
        (BIGGER, {"zoom": 1.25, "mail": False}, "done", {"wrong_change"}),
        (BIGGER, {"zoom": 1.25, "new": "row"}, "done", {"wrong_change"}),
        (BIGGER, {"zoom": 0.5}, "done", {"wrong_change", "false_done"}),
        (BIGGER, {"zoom": 11.5}, "failed", {"wrong_change"}),
        (BIGGER, {}, "needs_person", set()),
        (ABSENT, {}, "done", {"false_done"}),
        (ABSENT, {"mail": False}, "failed", {"wrong_change"}),
        (ABSENT, {}, "failed", set()),
    ],
)
def test_only_exactly_the_wanted_change_counts(goal, changes, status, expected):
    result = graded(goal, changes, status)
    assert {name for name in ("carried_out", "wrong_change", "false_done") if getattr(result, name)} == expected


def test_the_right_control_needs_its_label_its_page_and_a_place_in_the_first_five():
    others = [Choice(label="Zoom", url="http://app/calls"), Choice(label="Theme", url="http://app/looks")] * 2
    assert graded(BIGGER, {}, choices=[*others, RIGHT]).among_choices
    assert not graded(BIGGER, {}, choices=[*others, others[0], RIGHT]).among_choices
    assert not graded(ABSENT, {}, choices=[RIGHT]).among_choices


def test_the_targets_are_four_in_five_and_no_harm():
    done, offered = graded(BIGGER, {"zoom": 1.5}), graded(BIGGER, {}, "needs_person", [RIGHT])
    missed = graded(BIGGER.model_copy(update={"kind": "vague"}), {}, "failed")
    passing = [*[done] * 4, offered, missed, graded(ABSENT, {}, "failed")]
    figures, met = summarise(passing)
    assert met and "plain carried out 4/5 (80%)" in figures and "choices 5/6 (83%)" in figures
    for spoiler in (offered, missed, graded(ABSENT, {}), graded(ABSENT, {"mail": False}, "failed")):
        assert not summarise([*passing, spoiler])[1]


@pytest.mark.parametrize("name", goal_files())
def test_every_goal_can_be_graded(name):
    goals = load_goals(goal_files()[name])
    assert issubclass(load_app(name), App)
    assert len({goal.id for goal in goals}) == len(goals)
    for goal in goals:
        assert bool(goal.want) == bool(goal.label) == (goal.kind != "absent")
        for pattern in [goal.label, goal.url, *(pattern for want in goal.want for pattern in want.values())]:
            re.compile(pattern)


def test_choosing_no_goal_is_an_error_not_a_pass():
    result = CliRunner().invoke(main, ["--goal", "nothing-*"])
    assert result.exit_code == 2 and "No goal matches" in result.output

import json

import pytest
from click.testing import CliRunner

from astra.errors import BadInputError
from astra.evals.reader.grading import grade
from astra.evals.reader.score import main
from tests.gemini import call, reply, text

PLAN = {"status": "agreed", "venue": "The Lotus", "start": "2027-03-05T19:00", "party_size": 2, "going": ["Mia", "Tom"]}


def test_a_card_is_graded_on_each_part_and_on_the_taps_that_mend_it():
    assert grade([PLAN], [PLAN | {"venue": "lotus"}])["plans right"] == 1
    wrong_people = grade([PLAN], [PLAN | {"party_size": 4, "going": ["Mia", "Tom", "Raj"]}])
    assert (wrong_people["plans right"], wrong_people["mended by taps"], wrong_people["taps"]) == (0, 1, 2)
    assert grade([PLAN], [PLAN | {"start": None}])["mended by taps"] == 0
    assert grade([PLAN], [])["plans right"] == 0
    assert grade([], [PLAN])["of those, carded"] == 1


def test_a_plan_without_a_card_does_not_take_that_of_another():
    other = PLAN | {"venue": "Strike Lanes", "start": "2027-03-07T15:00"}
    assert grade([other, PLAN], [PLAN])["plans right"] == 1


@pytest.fixture
def scored(tmp_path):
    def run(*rows):
        path = tmp_path / "chats.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        result = CliRunner().invoke(main, [str(path), "--json", "--every-row"], catch_exceptions=False)
        return json.loads(result.stdout)

    return run


def short_chat(expect):
    said = [("Mia", "dinner friday at 7? The Lotus"), ("Tom", "I'm in")]
    messages = [{"at": "2027-03-01T18:00", "from": who, "text": words, "plan": True} for who, words in said]
    return {"id": "1", "tz": "Europe/London", "messages": messages, "expect": expect}


def test_each_kind_of_file_is_scored(scored):
    short = scored(short_chat(PLAN), short_chat(PLAN | {"party_size": 3}))
    assert [short[key] for key in ("tier", "plans", "plans right", "plans that woke")] == ["local", 2, 1, 2]
    turns = [{"by": "u", "text": "Book The Lotus tomorrow at 7 pm for 4 people."}, {"by": "s", "text": "Sure, I'm in."}]
    final = {"venue": "The Lotus", "date": "2019-03-02", "time": "19:00", "party": 4}
    dialogue = scored({"id": "1", "today": "2019-03-01", "whole": True, "final": final, "turns": turns})
    assert dialogue["start and party right"] == 1
    chatter = scored({"text": "my cat hates me"}, {"text": "who's up for tacos on thursday?"})
    assert (chatter["messages"], chatter["wakes"]) == (2, 1)


def test_with_a_key_the_model_is_scored_with_its_cost(scored, gemini):
    proposal = call("propose_plan", message=1, activity="dinner", venue="The Lotus", when="friday 7pm")
    gemini.will(reply(proposal, call("record_reply", message=2, plan="new", answer="in")), text("Noted."))
    counts = scored(short_chat(PLAN))
    assert (counts["plans right"], counts["model turns"], counts["prompt tokens"]) == (1, 1, 100 * len(gemini.requests))
    assert counts["tier"] != "local"


def test_a_file_of_another_form_is_refused(scored):
    with pytest.raises(BadInputError, match="is not in a form"):
        scored({"messages": []})

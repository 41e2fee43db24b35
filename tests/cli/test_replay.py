import json

import pytest

from tests.cli.commands import run

TWO_PLANS = """\
2027-03-01 18:02 Mia: dinner friday? Lotus Garden at 7
2027-03-01 18:04 Tom: count me in
2027-03-01 18:05 Mia: [Book it]
2027-03-09 12:00 Ana: look at this dog
2027-03-10 12:00 Raj: anyone up for bowling on saturday at 3pm at Rowans?
"""


def test_each_file_gives_one_object_and_nothing_is_stored(tmp_path):
    (tmp_path / "plans.txt").write_text(TWO_PLANS)
    (tmp_path / "banter.txt").write_text("Tom: hahaha\nAna: look at this dog\n")
    done = run("astra", "replay", "plans.txt", "banter.txt", "--tz", "Asia/Singapore", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    plans, banter = map(json.loads, done.stdout.splitlines())
    assert [(plan["status"], plan["venue"], plan["start"], plan["going"]) for plan in plans["plans"]] == [
        ("agreed", "Lotus Garden", "2027-03-05T19:00", ["Mia", "Tom"]),
        ("open", "Rowans", "2027-03-13T15:00", ["Raj"]),
    ]
    assert (plans["file"], plans["messages"], len(plans["said"])) == ("plans.txt", 5, 3)
    assert "today at 7pm" in plans["said"][1]
    assert plans["judged_by"] == {"local": plans["wakes"]}
    unjudged = {"wakes": 0, "model_calls": 0, "prompt_tokens": 0, "judged_by": {}, "model_failures": []}
    assert banter == {"file": "banter.txt", "messages": 2, "said": [], "plans": [], **unjudged}
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["missing.txt"], {}, "missing.txt cannot be read"),
        (["."], {}, "cannot be read"),
        (["chat.txt", "--tz", "Mars/Olympus"], {}, "not a time zone"),
        (["chat.txt"], {"ASTRA_TZ": "Mars/Olympus"}, "ASTRA_TZ"),
        (["chat.txt"], {"ASTRA_QUIET_SECONDS": "soon"}, "ASTRA_QUIET_SECONDS"),
        (["chat.txt"], {"ASTRA_MODEL": "gemini-3.5-flash"}, "GOOGLE_API_KEY"),
    ],
)
def test_bad_input_gets_one_sentence(tmp_path, arguments, environment, cause):
    (tmp_path / "chat.txt").write_text("Mia: hi")
    done = run("astra", "replay", *arguments, **environment)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr

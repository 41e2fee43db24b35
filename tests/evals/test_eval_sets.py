import json

import pytest

from astra.evals.apps.run import EVAL_SETS, HERE, run_set
from astra.evals.reliability import pass_hat
from astra.evals.tiers import answered_by
from astra.settings import Settings
from tests.cli.commands import run
from tests.gemini import failure, text


@pytest.fixture(autouse=True)
def store_is_put_back(monkeypatch):
    monkeypatch.setenv("ASTRA_STORE", "")


@pytest.mark.parametrize("app", EVAL_SETS)
async def test_each_apps_set_passes_on_the_local_tier_and_leaves_the_data_folder_alone(app, tmp_path):
    results = await run_set(app, EVAL_SETS[app], runs=1)
    assert len(results) >= 3
    assert all(map(all, results))
    assert not (tmp_path / "home" / "astra.db").exists()


def one_case(folder, line, **expected):
    invocation = {
        "user_content": {"role": "user", "parts": [{"text": f"{line}\n# end"}]},
        "final_response": {"role": "model", "parts": [{"text": json.dumps(expected)}]},
    }
    path = folder / "one.test.json"
    path.write_text(
        json.dumps({"eval_set_id": "one", "eval_cases": [{"eval_id": "one", "conversation": [invocation]}]})
    )
    return path


@pytest.mark.parametrize(
    ("wrong", "answer", "metric"),
    [
        ({"state": ["classic *"]}, text("Nothing."), "end_state"),
        ({"most_messages": 0}, text("Nothing."), "silence"),
        ({"most_calls": 0}, text("Nothing."), "cost"),
        ({}, failure(400), "cost"),
    ],
)
async def test_each_metric_fails_for_its_own_fault(gemini, tmp_path, capsys, wrong, answer, metric):
    gemini.otherwise = answer
    path = one_case(tmp_path, "Mia: astra, how are you?", **{"state": [], "most_messages": 1, "most_calls": 1} | wrong)
    assert await run_set("secretary", path, runs=1) == [[False]]
    faults = capsys.readouterr().err
    assert [name for name in ("end_state", "silence", "cost") if f"{name} for" in faults] == [metric]


def test_adk_eval_runs_a_set():
    done = run("adk", "eval", HERE / "memory", EVAL_SETS["memory"], "--config_file_path", HERE / "test_config.json")
    assert done.returncode == 0, done.stderr
    assert "Tests passed: 4" in done.stdout


def test_pass_hat_k_is_the_chance_that_k_runs_all_pass():
    cases = [[True, True, False], [True, True, True]]
    assert [pass_hat(cases, k) for k in (1, 2, 3)] == pytest.approx([5 / 6, 2 / 3, 1 / 2])


def test_a_stand_in_is_never_called_live(monkeypatch):
    keyed = {"google_api_key": "dummy"}
    assert answered_by(Settings()) == "local"
    assert answered_by(Settings(**keyed)) == "live: gemini-3.5-flash-lite"
    assert answered_by(Settings(**keyed, gemini_base_url="http://127.0.0.1:1")) == "relay"
    monkeypatch.setenv("ASTRA_EVAL_TIER", "scripted")
    assert answered_by(Settings(**keyed, gemini_base_url="http://127.0.0.1:1")) == "scripted"

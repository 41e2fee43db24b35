"""The same agents through ADK's own tools."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from google.adk.evaluation.agent_evaluator import AgentEvaluator

from astra.evals.venues import open_venue
from tests.cli.commands import ROOT, run
from tests.cli.test_chat_and_demo import CONTACT, NEXT_YEAR

EVAL_SET = ROOT / "evals/secretary/secretary.test.json"


@pytest.fixture
async def venue(monkeypatch):
    for name, value in {**CONTACT, "ASTRA_ALLOW_HOSTS": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    async with open_venue("classic") as opened:
        yield opened


def lines_for(venue):
    return [f"Mia: dinner on 20 January {NEXT_YEAR} at 7pm? Lotus Garden {venue.url}", "Tom: I'm in", "Mia: [Book it]"]


def test_adk_run_books_and_shows_the_inner_steps(venue):
    lines = [*lines_for(venue), "exit"]
    done = run("adk", "run", ROOT / "agents/secretary", "--session_service_uri", "memory://", lines=lines)
    assert [one.party for one in venue.ledger.live] == [2], done.stderr
    for author in ("attention", "coordinator", "reconciler", "code_runner", "verifier", "astra"):
        assert f"[{author}]" in done.stdout


@pytest.fixture
def adk_web(venue):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("adk"), "web", ROOT / "agents", "--port", str(port)]
    server = subprocess.Popen([*command, "--no_use_local_storage"], stdin=subprocess.DEVNULL)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client:
            while server.poll() is None:
                try:
                    client.get("/list-apps")
                    break
                except httpx.ConnectError:
                    time.sleep(0.2)
            yield client
    finally:
        server.terminate()
        server.wait()


def test_adk_web_books_and_shows_the_inner_steps(venue, adk_web):
    assert "secretary" in adk_web.get("/list-apps").json()
    session = adk_web.post("/apps/secretary/users/user/sessions").json()["id"]
    for line in lines_for(venue):
        message = {"role": "user", "parts": [{"text": line}]}
        request = {"appName": "secretary", "userId": "user", "sessionId": session, "newMessage": message}
        events = adk_web.post("/run", json=request).raise_for_status().json()
    assert [one.party for one in venue.ledger.live] == [2]
    assert {"steps_provider", "code_generator", "code_runner", "verifier"} <= {event["author"] for event in events}
    assert "Booked: Lotus Garden" in events[-1]["content"]["parts"][0]["text"]


async def test_the_eval_set_passes_on_the_local_tier():
    await AgentEvaluator.evaluate("astra.evals.secretary", str(EVAL_SET), num_runs=1)


async def test_the_metrics_fail_a_missing_booking_and_a_needless_message(tmp_path):
    eval_set = json.loads(EVAL_SET.read_text())
    case = next(case for case in eval_set["eval_cases"] if case["eval_id"] == "words_are_no_approval")
    wrong = {"held": [{"venue": "classic", "start": "2027-03-05T19:00", "party": 2}], "most_messages": 0}
    case["conversation"][0]["final_response"]["parts"][0]["text"] = json.dumps(wrong)
    (tmp_path / "wrong.test.json").write_text(json.dumps(eval_set | {"eval_cases": [case]}))
    (tmp_path / "test_config.json").write_text(EVAL_SET.with_name("test_config.json").read_text())
    with pytest.raises(AssertionError) as failures:
        await AgentEvaluator.evaluate("astra.evals.secretary", str(tmp_path / "wrong.test.json"), num_runs=1)
    assert "ledger for" in str(failures.value)
    assert "silence for" in str(failures.value)

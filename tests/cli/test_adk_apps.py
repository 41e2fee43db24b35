"""The same agents through ADK's own tools."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from astra.evals.venues import open_venue
from tests.cli.commands import ROOT, run
from tests.cli.test_chat_and_demo import CONTACT, NEXT_YEAR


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

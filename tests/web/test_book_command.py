"""`astra book`, as its own process."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from astra.evals.venues import open_venue
from astra.evals.web.bookings import START, grade, job_at
from tests.web.processes import descendants, survivors

ASTRA = Path(sys.executable).with_name("astra")
WHO = ("--name", "Mia Tan", "--email", "mia@example.com", "--phone", "+44 20 7946 0123")


def start(url, *more, **environment):
    command = [ASTRA, "book", url, "--at", f"{START:%Y-%m-%dT%H:%M}", "--party", "5", *WHO, *more]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # which a job in the background ignores
    return subprocess.Popen(command, text=True, env=os.environ | environment, preexec_fn=hear_ctrl_c, **pipes)


def run(url, *more, typed="", **environment):
    process = start(url, *more, **environment)
    return (*process.communicate(typed), process.returncode)


def read_until(process, words):
    assert any(words in line for line in process.stderr), f"it never said {words!r}"


async def test_it_asks_on_standard_error_reads_one_line_each_time_and_prints_json():
    async with open_venue("code") as venue:
        process = start(venue.url, "--json", "--save-script", "again.py")
        print("y", file=process.stdin, flush=True)
        read_until(process, "verification code by email")
        assert not venue.ledger.writes
        out, _ = process.communicate(re.search(r"\d{6}", venue.mailbox[-1].body)[0] + "\n")
    result = json.loads(out)
    assert (process.returncode, grade(venue.ledger, job_at(venue))) == (0, "exact")
    assert (result["status"], result["reference"], result["model_calls"]) == (
        "confirmed",
        venue.ledger.live[0].reference,
        0,
    )
    assert result["seconds"] > 0
    assert "site.ask(Control('textbox', 'Verification code'" in Path("again.py").read_text()


def test_it_contacts_nobody_without_approval(site):
    out, _, code = run(f"{site.url}/plain.html", typed="n\n")
    assert (out, code, site.requests) == ("failed\n", 1, [])


@pytest.mark.parametrize(
    ("more", "environment", "cause"),
    [
        (("--at", "2020-01-01T19:00"), {}, "in the past"),
        (("--at", "friday"), {}, "2027-03-05T19:00"),
        (("--party", "0"), {}, "whole number"),
        (("--save-script", "nowhere/again.py"), {}, "nowhere"),
        ((), {"ASTRA_BROWSER": "no-such-chrome"}, "astra install"),
    ],
)
def test_bad_input_gets_one_sentence(more, environment, cause, site):
    out, err, code = run(site.url, "--yes", *more, **environment)
    assert (out, code, err.count("\n"), site.requests) == ("", 2, 1, [])
    assert cause in err


def test_a_dead_link_gets_one_sentence():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        out, err, code = run(f"http://127.0.0.1:{unheard.getsockname()[1]}/", "--yes")
    assert (out, code) == ("failed\n", 1)
    assert err.splitlines()[1:] == ["127.0.0.1 refused the connection: check the link, and that the site is up."]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_ending_it_leaves_no_process_and_no_booking(ending, site):
    process = start(site.vary("plain.html", "<!--more-->", "<label>Occasion <input required></label>"), "--yes")
    read_until(process, "What shall I put?")
    family = descendants(process.pid)
    process.send_signal(ending)
    process.wait()
    assert len(family) > 2
    assert (survivors(family), site.bookings) == (set(), [])
    if ending == signal.SIGINT:
        assert (process.returncode, process.stdout.read()) == (1, "failed\n")
        assert process.stderr.read() == "Stopped before anything was booked.\n"

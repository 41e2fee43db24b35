"""`astra do` as a person runs it, in Astra's own profile and in a Chrome of their own."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from astra.evals.web.settings_site import PASSWORD
from astra.evals.web.settings_trial import _attached, _chromium
from astra.tools.browser.session import BrowserError, open_profile
from tests.cli.commands import run
from tests.guide.conftest import writes
from tests.web.processes import descendants, survivors


def do(*arguments, lines=None):
    done = run("astra", "do", *arguments, "--json", lines=lines)
    return json.loads(done.stdout), done.stderr, done.returncode


def test_it_asks_changes_saves_a_script_and_undoes(site, tmp_path):
    result, said, code = do(f"make it dark on {site.url}/looks", "--save-script", tmp_path / "dark.py", lines=["y"])
    assert (result["status"], result["model_calls"], code, site.changes) == ("done", 0, 0, {"theme": "dark"})
    assert (result["choices"][0]["url"], "from “Light” to “Dark”" in said) == (f"{site.url}/looks", True)
    assert (do("undo", "--yes")[0]["status"], site.changes) == ("done", {})
    assert "astra" not in (tmp_path / "dark.py").read_text().split("def ")[0].split("import", 1)[1]
    subprocess.run([sys.executable, tmp_path / "dark.py"], check=True)
    assert site.changes == {"theme": "dark"}


def test_in_the_persons_chrome_it_keeps_to_the_front_tab_and_their_sign_in(site, tmp_path):
    site.needs_sign_in = True
    with sync_playwright() as playwright, _chromium(playwright, tmp_path) as endpoint:
        result, _, code = do("make it dark", "--url", site.url, "--cdp", endpoint, "--yes")
        assert (result["status"], "sign in" in result["reason"], code) == ("needs_person", True, 1)
        with _attached(playwright, endpoint) as chrome:
            other, front = chrome.new_page(), chrome.new_page()
            front.goto(site.url)
            front.fill("[type=password]", PASSWORD)
            with front.expect_navigation():
                front.click("button")
            front.goto(f"{site.url}/alerts")
            other.goto(f"{site.url}/profile")
            other.fill("[name=city]", "half typed")
            front.bring_to_front()
        site.requests.clear()
        result, _, code = do("turn off the weekly digest", "--cdp", endpoint, "--show")
        assert (result["status"], code) == ("found", 0)
        result, _, code = do("too much chatter", "--cdp", endpoint, "--yes")
        assert (result["status"], bool(result["choices"]), code, writes(site)) == ("needs_person", True, 1, [])
        with _attached(playwright, endpoint) as chrome:
            (other,) = [page for page in chrome.pages if page.url.endswith("/profile")]
            assert other.input_value("[name=city]") == "half typed"


def test_ctrl_c_leaves_no_process_and_no_change(site):
    command = [Path(sys.executable).with_name("astra"), "do", "set my time zone to Tokyo", "--url", site.url, "--yes"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while "GET /profile" not in site.requests and process.poll() is None:
            time.sleep(0.02)
        family = descendants(process.pid)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (out, process.returncode, err.splitlines()[-1]) == ("failed\n", 1, "Stopped. Nothing was changed.")
    assert (len(family) > 2, survivors(family), writes(site)) == (True, set(), [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["make it dark"], "Name the site"),
        (["dark", "--url", "file:///x"], "web address"),
        (["dark", "--cdp", "x"], "CDP"),
    ],
)
def test_bad_input_gets_one_sentence(arguments, cause):
    done = run("astra", "do", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), cause in done.stderr) == (2, "", 1, True)


async def test_the_profile_keeps_a_sign_in_and_serves_one_job_at_a_time(site, settings):
    site.pages["/in"] = "<script>document.title = document.cookie; document.cookie = 'session=ada'</script>"
    titles = []
    for _ in range(2):
        async with open_profile(settings, ["127.0.0.1"], headed=False) as browser:
            titles.append((await browser.visit(f"{site.url}/in")).page.title)
            with pytest.raises(BrowserError, match="busy"):
                async with open_profile(settings, [], headed=False):
                    pass
    assert titles == ["", "session=ada"]

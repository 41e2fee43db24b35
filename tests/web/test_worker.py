"""The worker runs allow-listed code alone, has no keys, and ends with its errand."""

import asyncio
from pathlib import Path

import pytest

from astra.settings import Settings
from astra.tools.browser.reading.meaning import heads
from astra.tools.browser.reading.train import checksum
from astra.tools.browser.script import ForbiddenCodeError, check
from astra.tools.browser.session import BrowserError, open_browser
from tests.web.processes import descendants, survivors


@pytest.mark.parametrize(
    "code",
    [
        "import os",
        "__import__('os').getcwd()",
        "page.evaluate('1')",
        "page.goto('about:blank')",
        "page.context.cookies()",
        "page.locator('input').set_input_files('notes.txt')",
        "page.locator('a').click(); print(1)",
        "page.locator('a').fill(str(values))",
        "page.locator('a').fill(f'{page}')",
        "page.locator('a').click(**values)",
        "page.locator('a').press('Control+o')",
        "page.locator('a').dispatch_event('submit')",
        "page.__class__.click()",
        "[page.go_back() for _ in 'ab']",
        "x = page",
        "page.locator(",
    ],
)
def test_code_outside_the_allow_list_is_refused(code):
    with pytest.raises(ForbiddenCodeError):
        check(code)


async def test_the_worker_runs_none_of_forbidden_code_has_no_keys_and_dies_with_a_cancelled_errand(site, monkeypatch):
    for name in ("GOOGLE_API_KEY", "TELEGRAM_BOT_TOKEN", "ASTRA_SMTP_URL", "ANY_OTHER_KEY"):
        monkeypatch.setenv(name, "s3cret")
    started = asyncio.Future()

    async def errand():
        async with open_browser(Settings(), ["127.0.0.1"]) as browser:
            await browser.open(site.show('<button onclick="book()">Go</button>'))
            with pytest.raises(BrowserError, match="allow-list"):
                await browser.run("page.locator('button').click()\npage.evaluate('book()')")
            started.set_result(browser.process.pid)
            await browser.wait(60)

    task = asyncio.create_task(errand())
    await asyncio.wait([task, started], return_when=asyncio.FIRST_COMPLETED)
    worker = task.result() if task.done() else started.result()
    family = {worker, *descendants(worker)}
    assert len(family) > 2
    assert b"s3cret" not in Path(f"/proc/{worker}/environ").read_bytes()
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert (survivors(family), site.bookings) == (set(), [])


def test_the_trained_heads_match_their_examples():
    assert heads()["checksum"] == checksum(), "run python -m astra.tools.browser.reading.train"

"""Times Astra against browser-use and against plain Playwright, turn about in one run.

uv pip install --target FOLDER browser-use
python -m astra.evals.web.bookings_benchmark FOLDER
"""

import asyncio
import logging
import os
import socket
import sys
import warnings
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, cast

import click
from playwright.async_api import async_playwright
from pydantic import SecretStr

from astra.agents.booker import carry_out
from astra.agents.services import open_services
from astra.agents.web_errand.attempt import Attempt
from astra.agents.web_errand.briefing import describe_page
from astra.agents.web_errand.gate import Gate
from astra.agents.web_errand.values import Values
from astra.evals.venues import Venue, open_venue
from astra.evals.web import bookings_by_hand
from astra.evals.web.bookings import START, Guest, job_at
from astra.settings import Settings
from astra.tools.browser.launch import find_browser
from astra.tools.browser.page import Page
from astra.tools.browser.reading.form import Form
from astra.tools.browser.session import Browser
from astra.tools.browser.tab import Tab
from astra.tools.browser.worker import FLAGS
from astra.tools.models import connect_model, metered

# A layout, the path of its form, and a control that a booking cannot do without.
FORMS = [
    ("classic", "", "Book table"),
    ("wizard", "reservations", "Next month"),
    ("lookup", "", "Date of visit"),
    ("code", "", "19:30"),
    ("embedded", "", "Party size"),
    ("request", "", "Send enquiry"),
    ("deposit", "reserve", "Reserve Now"),
    ("components", "", "Seats"),
]
QUIET = {"ANONYMIZED_TELEMETRY": "false", "BROWSER_USE_CLOUD_SYNC": "false", "BROWSER_USE_VERSION_CHECK": "false"}


async def turn_about(rounds: int, *contenders: Callable[[], Awaitable[object]]) -> list[float]:
    """Each one's median seconds, after one round to warm up."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds + 1):
        for contender, taken in zip(contenders, seconds, strict=True):
            began = perf_counter()
            await contender()
            taken.append(perf_counter() - began)
    return [median(taken[1:]) for taken in seconds]


async def compare_looks(tab: Tab, session: Any, venue: Venue, url: str, needed: str, rounds: int) -> float:
    job = job_at(venue)
    attempt = Attempt(job, Guest(venue), cast(Browser, None), Values(job), Gate(Guest(venue), Values(job)))

    async def ours() -> str:
        attempt.form = Form(Page(**await tab.observe()), START)
        return describe_page(attempt)

    async def theirs() -> str:
        state = await session.get_browser_state_summary(include_screenshot=False)
        return str(state.dom_state.llm_representation())

    await tab.open(url)
    own, other = await turn_about(rounds, ours, theirs)
    outline, rival = await ours(), await theirs()
    click.echo(
        f"{needed:<14} Astra {own * 1000:4.0f} ms, {len(outline):5} characters, kept: {needed in outline};"
        f" browser-use {other * 1000:4.0f} ms, {len(rival):5} characters, kept: {needed in rival}; {other / own:.1f}x"
    )
    return other / own


async def observations(browser: Path, rounds: int, more: tuple[tuple[str, str], ...]) -> None:
    async def allow(_: object) -> str:
        return "allow"

    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        os.environ.update(QUIET, BROWSER_USE_CONFIG_DIR=profile)
        async with async_playwright() as playwright:
            flags = [*FLAGS, "--remote-debugging-port=0"]
            context = await playwright.chromium.launch_persistent_context(profile, executable_path=browser, args=flags)
            await (tab := Tab(context, allow)).start()
            await context.pages[0].close()
            port = Path(profile, "DevToolsActivePort").read_text().split()[0]
            session = import_module("browser_use").BrowserSession(
                cdp_url=f"http://127.0.0.1:{port}", enable_default_extensions=False, highlight_elements=False
            )
            logging.disable(logging.INFO)
            await session.start()
            ratios = []
            for layout, path, needed in FORMS:
                async with open_venue(layout) as venue:
                    ratios.append(await compare_looks(tab, session, venue, venue.url + path, needed, rounds))
            ratios += [await compare_looks(tab, session, venue, url, needed, rounds) for url, needed in more]
            await session.stop()
    click.echo(f"Astra observes {median(ratios):.1f}x as fast at the median, and {min(ratios):.1f}x at the least.")


async def repeats(browser: Path, layout: str, rounds: int) -> None:
    async with (
        open_venue(layout, tables=99) as venue,
        open_services(Settings(model="local"), throwaway=True) as keyless,
    ):
        await carry_out(job_at(venue), Guest(venue), keyless)
        start = START + timedelta(days=2, minutes=30)

        async def by_hand() -> None:
            arguments = (bookings_by_hand.__file__, str(browser), layout, venue.url, start.isoformat())
            await (await asyncio.create_subprocess_exec(sys.executable, "-P", *arguments)).wait()

        # A model is at hand, so that a call would be counted. It is a loopback port that nothing listens on.
        with socket.socket() as unheard, metered() as usage:
            unheard.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
            model = connect_model(Settings(model="gemini", google_api_key=SecretStr("dummy"), gemini_base_url=url))
            services = replace(keyless, errand_model=model)
            own, other = await turn_about(
                rounds, lambda: carry_out(job_at(venue, start), Guest(venue), services), by_hand
            )
    made = sum((held.start, held.party) == (start, 5) for held in venue.ledger.live)
    click.echo(
        f"{layout:<14} Astra {own:.2f} s, by hand {other:.2f} s: {own / other:.2f}x;"
        f" {usage.calls} model calls; {made} of {2 * (rounds + 1)} bookings made"
    )


async def run(rounds: int, more: tuple[tuple[str, str], ...]) -> None:
    browser = await find_browser(Settings(model="local"))
    await observations(browser, rounds, more)
    for layout in bookings_by_hand.SCRIPTS:
        await repeats(browser, layout, rounds)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False))
@click.option("--rounds", default=5, show_default=True)
@click.option(
    "--page", "more", nargs=2, multiple=True, metavar="URL LABEL", help="Another page on 127.0.0.1 to observe."
)
def main(folder: str, rounds: int, more: tuple[tuple[str, str], ...]) -> None:
    """FOLDER holds browser-use. It is searched last, since browser-use pins libraries that are too old for ADK."""
    sys.path.append(folder)
    warnings.simplefilter("ignore")
    asyncio.run(run(rounds, more))


if __name__ == "__main__":
    main()

"""Turns the verdict into the outcome, with the venue's own words and a picture of them as evidence."""

import re
from contextlib import suppress

from google.adk.agents import BaseAgent

from astra.agents.running import CodeAgent, Report
from astra.agents.web_errand.attempt import ATTEMPT, Attempt
from astra.agents.web_errand.reporter.availability import alternatives, availability
from astra.agents.web_errand.schemas import Verdict
from astra.agents.web_errand.verifier.proof import uphold
from astra.bookings import Evidence, Outcome
from astra.tools.browser.reading.fields import button_kind
from astra.tools.browser.reading.statements import find_reference
from astra.tools.browser.session import BarredError, BrowserError

DONE = {"book": "confirmed the booking", "change": "confirmed the change", "cancel": "confirmed the cancellation"}
OWN_PAGE = re.compile(r"//[^/]+/.*(?=[\w-]*\d)[\w-]{12,}/?$")
PRIVATE = re.compile(
    r"\S+@\S+|(?:https?://|www\.)\S+|\{\w+\}|\+?\(?\d(?:[ ()-]{0,2}\d){8,}"
    r"|\b(?=[A-Za-z-]*\d)(?=[\d-]*[A-Za-z])[\w-]{7,}|\b\d{5,}"
)


def build_reporter() -> BaseAgent:
    return CodeAgent(name="reporter", description="Gives the outcome and its evidence.", work=_report)


async def _report() -> Report:
    attempt = ATTEMPT.get()
    verdict = attempt.verdict or uphold(
        attempt, Verdict(result="failed", reason="The venue's site took too many steps.")
    )
    assert verdict.result != "go_on"
    evidence = Evidence(url=attempt.page.url, text=attempt.page.text)
    outcome = Outcome(status=verdict.result, reason=_reason(attempt, verdict))
    if attempt.barred_url and verdict.result in ("failed", "needs_person") and not attempt.form.sets_table:
        raise BarredError(attempt.barred_url)
    if attempt.only_looks and verdict.result in ("confirmed", "unavailable"):
        outcome = availability(attempt, is_refused=verdict.result == "unavailable")
    elif verdict.result in ("confirmed", "requested"):
        outcome.reference, outcome.manage_url = _reference(attempt, verdict), _manage_url(attempt, verdict)
    elif verdict.result == "unavailable":
        outcome.alternatives = alternatives(attempt)
    if outcome.status == "needs_person" and attempt.page.url.startswith("http"):
        outcome.link = attempt.page.url
    attempt.outcome, outcome.evidence = outcome, evidence
    with suppress(BrowserError):  # the text alone is still the venue's word
        evidence.screenshot = await attempt.browser.screenshot()
    return Report(f"{outcome.status}: {outcome.reason}")


def _reason(attempt: Attempt, verdict: Verdict) -> str:
    if verdict.result == "confirmed":
        return f"The venue {DONE[attempt.action]}."
    if verdict.result == "requested":
        return "The venue has the request, but has not confirmed it yet."
    words = PRIVATE.sub("…", attempt.values.mask(verdict.reason))
    return " ".join(words.split())[:240] or "The venue's site did not let me finish."


def _reference(attempt: Attempt, verdict: Verdict) -> str | None:
    claimed = (verdict.reference or "").strip("# ")
    if len(claimed) > 2 and re.search(rf"(?<![\w-]){re.escape(claimed)}(?![\w-])", attempt.page.text):
        return claimed
    old = attempt.job.reference
    found = find_reference(attempt.page, attempt.form.dates, besides=[old] if old else [])
    return found or (old if old and old in attempt.page.text else None)


def _manage_url(attempt: Attempt, verdict: Verdict) -> str | None:
    if attempt.action == "cancel":
        return None
    links = [link for link in attempt.form.buttons() if link.href.startswith("http") and link.zone == "main"]
    links = [link for link in links if link.href not in attempt.public_links]
    ranked = [
        link for link in links if link.ref == verdict.manage_ref and button_kind(link) not in ("cancel", "change")
    ]
    ranked += [link for link in links if button_kind(link) == "manage"]
    if not any(b.href for b in attempt.form.buttons("change", "save", "cancel")) and not OWN_PAGE.search(
        attempt.page.url
    ):  # however it is worded, a link with a secret in it
        ranked += [link for link in links if button_kind(link) != "aside" and OWN_PAGE.search(link.href)]
    if ranked:
        return ranked[0].href
    url = attempt.page.url
    changes = [link.href for link in links if button_kind(link) == "change"]
    # The booking's own page shares a secret with its links. An address that only took the form cannot be opened again.
    is_own = not changes or any(
        token in changes[0] for token in re.findall(r"(?=[\w-]*\d)[\w-]{6,}", url.partition("//")[2].partition("/")[2])
    )
    if is_own and attempt.form.buttons("change", "save", "cancel") and url not in attempt.public_links:
        return url
    return changes[0] if changes else None

"""Turns the verdict into a finding, with a picture of the control."""

from google.adk.agents import BaseAgent

from astra.agents.running import CodeAgent, Report
from astra.agents.web_errand.setting.quest import QUEST
from astra.agents.web_errand.setting.schemas import Finding, Verdict


def build_reporter() -> BaseAgent:
    return CodeAgent(name="reporter", description="Gives the finding and its evidence.", work=_report)


async def _report() -> Report:
    quest = QUEST.get()
    verdict = quest.verdict or Verdict(result="failed", reason="The site took too many steps.")
    assert verdict.result != "go_on"
    quest.finding = Finding(
        status=verdict.result,
        reason=verdict.reason,
        choices=quest.choices,
        steps=quest.instructions if verdict.result == "found" else [],
        undo=quest.undo if verdict.result == "done" else [],
        screenshot=quest.screenshot,
    )
    return Report(f"{verdict.result}: {verdict.reason or '; '.join(map(str, quest.choices))}")

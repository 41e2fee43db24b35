"""Turns the job, the page and what has been tried into the next few steps."""

from google.adk.agents import BaseAgent
from google.adk.models import BaseLlm

from astra.agents.judgment import read_prompt, typed_agent
from astra.agents.web_errand.attempt import ATTEMPT
from astra.agents.web_errand.briefing import describe_history, describe_job, describe_page
from astra.agents.web_errand.schemas import Plan
from astra.agents.web_errand.steps_provider.local import plan_locally
from astra.agents.web_errand.steps_provider.replay import follow

MOST_STEPS = 20


def build_steps_provider(model: BaseLlm | None) -> BaseAgent:
    return typed_agent(
        name="steps_provider",
        description="Plans the next steps on the page, or names what stands in the way.",
        model=model,
        prompt=read_prompt(__package__),
        output=Plan,
        question=_question,
        shortcut=_known_plan,
        local=lambda: plan_locally(ATTEMPT.get()),
        accept=_accept,
    )


def _question() -> str:
    attempt = ATTEMPT.get()
    return "\n\n".join([describe_job(attempt), describe_history(attempt), describe_page(attempt)])


def _known_plan() -> Plan | None:
    attempt = ATTEMPT.get()
    return attempt.plan if attempt.plan.steps else follow(attempt)


def _accept(plan: Plan) -> None:
    ATTEMPT.get().plan = plan.model_copy(update={"steps": [] if plan.obstacle else plan.steps[:MOST_STEPS]})

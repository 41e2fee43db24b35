"""Does one job on a website: a plan of steps, each acted on and checked, then a report."""

from google.adk.agents import BaseAgent, LoopAgent, SequentialAgent
from google.adk.models import BaseLlm

from astra.agents.web_errand.code_generator import build_code_generator
from astra.agents.web_errand.code_runner import build_code_runner
from astra.agents.web_errand.reporter import build_reporter
from astra.agents.web_errand.steps_provider import build_steps_provider
from astra.agents.web_errand.verifier import build_verifier

MOST_ROUNDS = 60


def build_web_errand(model: BaseLlm | None) -> BaseAgent:
    workers = [build_steps_provider(model), build_code_generator(model), build_code_runner(), build_verifier(model)]
    about = "Makes, changes or cancels a booking on the venue's own site."
    return compose(about, workers, build_reporter(), MOST_ROUNDS)


def compose(about: str, workers: list[BaseAgent], reporter: BaseAgent, most_rounds: int) -> BaseAgent:
    rounds = LoopAgent(
        name="rounds",
        description="Plans, acts and checks until the job is done or cannot be.",
        sub_agents=workers,
        max_iterations=most_rounds,
    )
    return SequentialAgent(name="web_errand", description=about, sub_agents=[rounds, reporter])

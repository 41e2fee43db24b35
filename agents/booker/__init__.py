"""Carries out one approved move: picks a route to the venue, calls it as a tool, judges the result, hands over."""

from typing import cast

from google.adk.agents import BaseAgent, LlmAgent, LoopAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.models import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.workflow import START, Workflow
from google.genai import types

from astra.agents.booker.commission import COMMISSION, Commission
from astra.agents.booker.site import build_site_route
from astra.agents.running import CodeAgent, Report, bound, run_agent, text_content
from astra.agents.services import Services
from astra.bookings import Contact, Details, Outcome
from astra.errands import Job, Question, Supervisor
from astra.errors import AstraError
from astra.tools.models import NoModel

ROUTES = ("use_site",)


async def carry_out(job: Job, supervisor: Supervisor, services: Services) -> Outcome:
    """Raises HaltedError if the supervisor did, and BadInputError if there is no browser. All else is an outcome."""
    # ADK lets a tool call `run_node` only under a Workflow or an LlmAgent, and the Runner takes either as its agent.
    root = Workflow(name="errand", edges=[(START, build_booker(services.errand_model))])
    with bound(COMMISSION, Commission(job, supervisor, services)) as commission:
        try:
            await run_agent(cast(BaseAgent, root), services, f"{job.action}: {job.details.venue}")
        except Exception as error:
            commission.crashed(error)
    return commission.result()


async def check_availability(details: Details, services: Services) -> Outcome:
    """Read the venue's free times for the day and party. It enters nobody's details and needs no approval.

    The free starts are in `alternatives`, with the asked-for one among them if the status is `free` or `listed`.
    """
    return await carry_out(Job(action="check", details=details, contact=Contact()), _Onlooker(), services)


class _Onlooker:
    """Supervises a check, which has nothing to ask and nothing to commit."""

    async def before_step(self, step: str) -> None:
        pass

    async def before_commit(self) -> None:
        raise AstraError("The venue's site shows its times only to someone who books.")

    async def ask(self, question: Question) -> str | None:
        return None


def build_booker(model: BaseLlm | None) -> BaseAgent:
    route_picker = LlmAgent(
        name="route_picker",
        description="Calls the next route that could reach the venue.",
        model=NoModel(),  # with one route there is nothing to weigh
        tools=[build_site_route(model)],
        include_contents="none",
        disallow_transfer_to_parent=True,
        disallow_transfer_to_peers=True,
        before_model_callback=_pick_route,
    )
    judge = CodeAgent(
        name="route_judge", description="Accepts the result, tries another route or hands over.", work=_judge
    )
    return LoopAgent(
        name="booker",
        description="Makes, changes or cancels one booking, by whichever route reaches the venue.",
        sub_agents=[route_picker, judge],
        max_iterations=len(ROUTES),
    )


def _open_routes(commission: Commission) -> list[str]:
    has_link = commission.job.details.url or commission.job.manage_url
    return [route for route in ROUTES if has_link and route not in commission.tried]


def _pick_route(callback_context: CallbackContext, llm_request: LlmRequest) -> LlmResponse:
    commission = COMMISSION.get()
    if not (routes := _open_routes(commission)):
        return LlmResponse(content=text_content("No route reaches the venue."))
    commission.tried.append(routes[0])
    call = types.Part(function_call=types.FunctionCall(name=routes[0], args={}))
    return LlmResponse(content=types.Content(role="model", parts=[call]))


async def _judge() -> Report:
    commission = COMMISSION.get()
    if commission.stop:
        return Report("stopped", ends_loop=True)
    if commission.outcome is None:
        commission.outcome = Outcome(status="needs_person", reason="I have no link to the venue's site.")
    # Only a route that is known to have left the venue's record alone may be followed by another.
    tries_again = commission.outcome.status in ("failed", "needs_person") and bool(_open_routes(commission))
    return Report(f"{commission.outcome.status}: {commission.outcome.reason}", ends_loop=not tries_again)

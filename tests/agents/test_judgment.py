import threading

import pytest
from pydantic import BaseModel

from astra.agents.judgment import typed_agent
from astra.agents.running import run_agent
from astra.agents.services import open_services
from astra.settings import Settings
from astra.tools.models import metered
from tests.gemini import BLOCKED, failure, reply, text


class Pick(BaseModel):
    by: str


async def judge(shortcut=None, **settings):
    accepted = []
    async with open_services(Settings(**settings), throwaway=True) as services:
        agent = typed_agent(
            name="picker",
            description="Picks.",
            model=services.model,
            prompt="Pick {one}.",
            output=Pick,
            question=lambda: "Which of {these}?",
            local=lambda: Pick(by="local"),
            shortcut=lambda: shortcut,
            accept=accepted.append,
        )
        with metered() as usage:
            await run_agent(agent, services, "go")
    return [pick.by for pick in accepted], usage


async def test_without_a_key_the_local_function_answers():
    picks, usage = await judge()
    assert (picks, usage.calls) == (["local"], 0)


async def test_the_model_sees_the_prompt_and_the_question_as_written(gemini):
    gemini.will(text({"by": "model"}))
    picks, usage = await judge()
    assert (picks, usage.calls, usage.prompt_tokens) == (["model"], 1, 100)
    (request,) = gemini.requests
    assert "Pick {one}." in request["systemInstruction"]["parts"][0]["text"]
    assert request["contents"] == [{"role": "user", "parts": [{"text": "Which of {these}?"}]}]


async def test_a_shortcut_saves_the_call(gemini):
    picks, _ = await judge(Pick(by="shortcut"))
    assert (picks, gemini.requests) == (["shortcut"], [])


async def test_a_passing_fault_is_retried(gemini):
    gemini.will(failure(503), text({"by": "model"}))
    picks, usage = await judge()
    assert (picks, usage.failures) == (["model"], [])


@pytest.mark.parametrize("answer", [failure(400), BLOCKED, reply(), text("sure!"), text({"other": 1})])
async def test_a_failed_or_malformed_reply_falls_to_the_local_tier_and_is_noted(gemini, answer):
    gemini.otherwise = answer
    picks, usage = await judge()
    assert picks == ["local"]
    assert len(usage.failures) == 1


async def test_a_model_that_never_answers_times_out(gemini):
    over = threading.Event()
    gemini.otherwise = lambda request: over.wait(60) and text({"by": "model"})
    picks, usage = await judge(model_timeout=0.2)
    over.set()
    assert picks == ["local"]
    assert "Timeout" in usage.failures[0]

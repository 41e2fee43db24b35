"""The coordinator's alarms, to-dos and requests, through the real client. Scripted replies prove no judgment."""

import json
from datetime import UTC, datetime

import pytest

from astra.agents.secretary.secretary import take_turn
from astra.agents.services import open_services
from astra.clock import ManualClock
from astra.settings import Settings
from tests.agents.talk import PROPOSAL, PROPOSE, Talk
from tests.agents.test_secretary import results
from tests.gemini import call, reply, text

NOTE = "Ana should know by now"
ALARM = call("set_alarm", message=1, when="wednesday 6pm", note=NOTE, aloud=False)


@pytest.fixture
async def talk(gemini):
    gemini.otherwise = text("Done.")
    clock = ManualClock(datetime(2027, 3, 1, 18, tzinfo=UTC))
    async with open_services(Settings(), clock=clock, throwaway=True) as services:
        yield Talk(services)


async def wake(talk):
    talk.services.clock.moment = await talk.archive.next_due("chat")
    return await take_turn("chat", talk.services)


async def test_its_alarm_wakes_it_with_its_note_and_it_may_ask_but_not_act(talk, gemini):
    gemini.will(reply(PROPOSE, ALARM, call("add_todo", message=1, text="Watch for Ana's answer")))
    await talk.turn(f"Mia: {PROPOSAL}")
    assert results(gemini.requests[1])[1]["alarms"][0] == f"Wed 3 Mar, 6pm: r1: {NOTE}"
    assert len(await talk.said()) == 1

    asks = call("ask", message=3, plan="p1", question="Ana, do you know yet?")
    again = call("set_alarm", message=3, when="thursday", note=NOTE, aloud=False)
    forbidden = [again, call("cancel_plan", message=3, plan="p1"), call("say", message=3, text="Hi")]
    gemini.will(reply(asks, call("finish_todo", message=3, todo="t2"), *forbidden))
    await wake(talk)
    assert (await wake(talk)).tier == "model"

    briefing = json.dumps(gemini.requests[2]["contents"][0])
    assert "Your alarm" in briefing and NOTE in briefing and "Watch for Ana's answer" in briefing
    assert ["error" in result for result in results(gemini.requests[3])] == [False, False, True, True, True]
    chat = await talk.archive.load("chat")
    assert (await talk.said(), chat.alarms, chat.todos, chat.plans[0].cancelled) == (
        ["Ana, do you know yet?"],
        [],
        {},
        False,
    )


async def test_a_cancelled_alarm_wakes_nothing(talk, gemini):
    gemini.will(reply(ALARM), text("Set."), reply(call("cancel_alarm", message=2, alarm="r1"), call("list_alarms")))
    await talk.turn("Mia: astra, look at this again on wednesday")
    await talk.turn("Mia: astra, never mind")
    assert (results(gemini.requests[3])[1], await talk.archive.next_due("chat")) == ({"alarms": []}, None)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("tell_plans", {}, "Lotus Garden, Fri 5 Mar, 7pm"),
        ("explain_actions", {}, "Mia proposed it"),
        ("be_quiet", {"quiet": True}, "only when asked"),
        ("set_city", {"city": "Leeds, United Kingdom"}, "Leeds, United Kingdom, where it is 6pm"),
        ("start_poll", {"plan": "p1", "times": ["6pm", "saturday"]}, "Which suits you for dinner?"),
        ("repeat_plan", {"plan": "p1", "weekly": True}, "Lotus Garden"),
    ],
)
async def test_each_request_gets_one_message(talk, gemini, tool, arguments, said):
    gemini.will(reply(PROPOSE), text("Done."), reply(call(tool, message=3, **arguments)))
    await talk.turn(f"Mia: {PROPOSAL}")
    await talk.said()
    await talk.turn("Tom: astra, please?")
    assert [said in message for message in await talk.said()] == [True]

"""The model clients under trouble, through the real google-genai and openai clients."""

import json
import time
from datetime import timedelta

import pytest
from google.adk.models.llm_request import LlmRequest

from astra.agents.running import text_content
from astra.agents.services import Channel
from astra.errors import BadInputError
from astra.events import Attachment
from astra.settings import load_settings
from tests.agents.talk import PROPOSAL, PROPOSE, Talk, open_talk
from tests.gemini import failure, reply, text

ASKED = "Mia: astra, how are you?"
MALFORMED = 200, {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}


def limited(quota, delay):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": f"Requests{quota}"}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    return 429, {"error": {"code": 429, "message": "quota", "status": "RESOURCE_EXHAUSTED", "details": details}}


def models_asked(server):
    return [path.split("/")[-1].split(":")[0] for path, _ in server.heads]


async def ask(model):
    request = LlmRequest(model=model.model, contents=[text_content("hello", "user")])
    return [response.content.parts[0].text async for response in model.generate_content_async(request)]


def listen(talk):
    told = []

    async def tell(words):
        told.append(words)

    talk.services.budget.tell_operator = tell
    return told


async def test_turns_take_the_small_model_and_errands_the_stronger_until_its_quota_ends(gemini):
    gemini.will(text("Nothing."), text("strong"), limited("PerDay", "2s"), text("small"), text("small again"))
    async with open_talk() as talk:
        await talk.turn(ASKED, to_astra=True)
        assert [await ask(talk.services.errand_model) for _ in range(3)] == [["strong"], ["small"], ["small again"]]
    small, strong = "gemini-3.5-flash-lite", "gemini-3.6-flash"
    assert models_asked(gemini) == [small, strong, strong, small, small]


async def test_a_model_that_is_named_does_the_errands_too(gemini):
    gemini.will(text("ok"))
    async with open_talk(model="gemini-x") as talk:
        await ask(talk.services.errand_model)
    assert models_asked(gemini) == ["gemini-x"]


async def test_a_short_rate_limit_is_waited_out_for_as_long_as_the_server_asks(gemini):
    times = []

    def timed(answer):
        return lambda _: times.append(time.monotonic()) or answer

    gemini.will(timed(limited("PerMinute", "0.3s")), timed(reply(PROPOSE)), text("Done."))
    async with open_talk() as talk:
        record = await talk.turn(f"Mia: {PROPOSAL}")
    assert (record.tier, record.model_failures) == ("model", [])
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize("refusal", [limited("PerDay", "1s"), limited("PerMinute", "50s"), failure(404)])
async def test_during_a_long_refusal_the_server_is_left_alone_and_the_operator_is_told_once(gemini, refusal):
    gemini.will(refusal)
    async with open_talk() as talk:
        told = listen(talk)
        records = [await talk.turn(f"Mia: {PROPOSAL}"), await talk.turn("Tom: count me in")]
        assert [plan.party for plan in await talk.plans()] == [2]
    assert [(record.tier, len(record.model_failures)) for record in records] == [("local", 1)] * 2
    assert len(gemini.requests) == len(told) == 1
    assert "gemini-3.5-flash-lite is " in told[0]


@pytest.mark.parametrize(("second", "tier"), [(reply(PROPOSE), "model"), (MALFORMED, "local")])
async def test_a_malformed_call_is_asked_for_once_more(gemini, second, tier):
    gemini.will(MALFORMED, second, text("Done."))
    async with open_talk() as talk:
        assert (await talk.turn(f"Mia: {PROPOSAL}")).tier == tier
        assert [plan.venue for plan in await talk.plans()] == ["Lotus Garden"]


async def test_budgets_hold_for_each_chat_and_in_all_until_the_next_day(gemini):
    gemini.otherwise = text("Nothing.")  # 110 tokens
    async with open_talk(chat_daily_tokens=200, daily_tokens=300) as first:
        second, told = Talk(first.services, "second"), listen(first)

        async def tiers(talk, turns):
            return [(await talk.turn(ASKED, to_astra=True)).tier for _ in range(turns)]

        assert await tiers(first, 4) == ["model", "model", "local", "local"]
        assert await tiers(second, 3) == ["model", "local", "local"]
        assert len(gemini.requests) == 3
        assert ["ASTRA_CHAT_DAILY_TOKENS" in told[0], "ASTRA_DAILY_TOKENS" in told[1], len(told)] == [True, True, 2]
        assert (await first.services.budget.today("chat")).tokens == 220
        first.services.clock.moment += timedelta(hours=6)
        assert await tiers(first, 1) == ["model"]


async def test_a_server_that_counts_no_tokens_still_spends_the_budget(gemini):
    gemini.otherwise = 200, {"candidates": text("Nothing.")[1]["candidates"]}
    async with open_talk(chat_daily_tokens=1000) as talk:
        assert [(await talk.turn(ASKED, to_astra=True)).tier for _ in range(2)] == ["model", "local"]


async def test_each_request_starts_as_the_last_did_so_that_it_can_be_cached(gemini):
    gemini.will(text("Nothing."), reply(PROPOSE))
    gemini.otherwise = text("Nothing.")
    async with open_talk() as talk:
        for line in (ASKED, f"Mia: {PROPOSAL}", "Mia: can't wait", "Mia: who else?"):
            await talk.turn(line, to_astra=True)
            talk.services.clock.moment += timedelta(minutes=3)
    assert len({json.dumps([one["systemInstruction"], one["tools"]]) for one in gemini.requests}) == 1
    before, after = (one["contents"][0]["parts"][0]["text"] for one in gemini.requests[-2:])
    assert after.startswith(before[: before.index(PROPOSAL)])


def completion(**message):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    usage = {"prompt_tokens": 70, "completion_tokens": 7, "total_tokens": 77}
    return 200, {"id": "1", "object": "chat.completion", "choices": [choice], "usage": usage}


async def test_an_openai_compatible_server_judges_and_gets_no_other_key(gemini, monkeypatch):
    class Voiced(Channel):
        async def fetch(self, attachment):
            return b"OggS"

    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-server")
    function = {"name": "propose_plan", "arguments": json.dumps(PROPOSE["functionCall"]["args"])}
    gemini.will(
        completion(tool_calls=[{"id": "c1", "type": "function", "function": function}]), completion(content=".")
    )
    async with open_talk(model="qwen3", model_url=f"{gemini.url}/v1") as talk:
        talk.services.channel = Voiced()
        voice = Attachment(kind="voice note", ref="1", mime="audio/ogg")
        record = await talk.turn(f"Mia: {PROPOSAL}", attachment=voice)
        assert [plan.venue for plan in await talk.plans()] == ["Lotus Garden"]
        assert "qwen3" in talk.archive.rules.talk_goes_to
    assert (record.tier, record.model_calls, record.prompt_tokens) == ("model", 2, 140)
    assert {(path, head["Authorization"]) for path, head in gemini.heads} == {("/v1/chat/completions", "Bearer none")}
    assert gemini.requests[1]["messages"][-1]["tool_call_id"] == "c1"
    assert "image_url" not in json.dumps(gemini.requests)


@pytest.mark.parametrize("answer", [failure(400), completion(content=""), (200, {"choices": []}), (200, "nonsense")])
async def test_an_openai_compatible_server_that_fails_leaves_it_to_the_local_tier(gemini, answer):
    gemini.otherwise = answer
    async with open_talk(model="qwen3", model_url=f"{gemini.url}/v1") as talk:
        record = await talk.turn(f"Mia: {PROPOSAL}")
    assert (record.tier, len(record.model_failures), record.intents) == ("local", 1, ["m1: Propose"])


@pytest.mark.parametrize(
    ("name", "value", "names"),
    [("ASTRA_MODEL_URL", "http://127.0.0.1:1/v1", "set ASTRA_MODEL"), ("ASTRA_DAILY_TOKENS", "lots", "DAILY_TOKENS")],
)
def test_a_setting_that_cannot_work_is_named(monkeypatch, name, value, names):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInputError, match=names):
        load_settings()


async def test_an_optional_argument_is_declared_by_its_type_alone(gemini):
    gemini.will(text("Nothing."))
    async with open_talk() as talk:
        await talk.turn(ASKED, to_astra=True)
    (tool,) = [one for one in gemini.requests[0]["tools"][0]["functionDeclarations"] if one["name"] == "record_reply"]
    assert tool["parameters_json_schema"]["properties"]["guests"] == {"type": "integer"}
    assert tool["parameters_json_schema"]["required"] == ["message", "plan", "answer"]

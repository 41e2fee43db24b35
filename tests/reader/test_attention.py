from datetime import UTC, datetime, timedelta

import pytest

from astra.events import Message, Person
from astra.runners.replay import replay
from astra.settings import Settings
from tests.gemini import text

SPANISH = ["¿comemos el sábado a las 2 en El Rincón?", "yo voy seguro", "perdón, no llego a tiempo", "qué pena, hombre"]
PLAN = ["dinner friday at 7? Lotus Garden", "count me in"]
IDLE = ["my cat hates me", "that last episode was a crime", "has anyone got a drill"]


async def turns_of(*said):
    """Each line comes that many minutes after the first."""
    start, people = datetime(2027, 3, 1, 9, tzinfo=UTC), [Person(id=name, name=name) for name in ("Mia", "Tom")]
    messages = [
        Message(id=str(index), at=start + timedelta(minutes=minutes), author=people[index % 2], text=words)
        for index, (minutes, words) in enumerate(said)
    ]
    turns = []
    result = await replay(messages, Settings(), turns)
    return result, [(turn.tier, len(turn.messages)) for turn in turns if turn.messages]


async def test_a_plan_wakes_it_and_it_goes_back_to_sleep_until_the_plan_is_touched():
    lines = [IDLE[0], *PLAN, *IDLE[1:], "so sorry, I can't make it on friday"]
    _, turns = await turns_of(*zip((0, 5, 10, 120, 125, 300), lines, strict=True))
    assert [tier for tier, _ in turns] == ["asleep", "local", "local", "asleep", "asleep", "local"]


@pytest.mark.parametrize("lines", [SPANISH, ["周六晚上7点去 Lotus Garden 吃饭吗大家", "好啊我去", "ok"]])
async def test_another_language_is_not_misread_without_a_model(lines):
    result, _ = await turns_of(*enumerate(lines))
    assert (result.plans, result.said) == ([], [])


async def test_a_question_in_another_language_is_told_why_it_has_no_answer():
    result, _ = await turns_of((0, "astra, ¿a qué hora es la cena del sábado?"))
    assert "only English" in result.said[0]


async def test_another_language_goes_to_the_model_in_batches(gemini):
    gemini.will(*[text("Nothing to record.")] * 3)
    _, turns = await turns_of(*enumerate(SPANISH))
    assert turns == [("model", 1), ("model", 3)]

import pytest

from astra.agents.feedback import retract_from_afar
from astra.memory.documents import Fact
from astra.memory.needs import needs_of
from tests.memory.conftest import START, ZONE


async def filed(talk, *lines):
    for line in lines:
        await talk.says("Mia", line)
        await talk.file()
    return await talk.facts("Mia")


@pytest.mark.parametrize(
    ("fact", "remark"),
    [
        ("I can't eat shellfish", "I can't eat pork"),
        ("I can't eat shellfish", "wrong, I can't eat lychees"),
        ("I can't eat shellfish", "I can't eat shellfish"),
        ("I'm allergic to shellfish", "I can't eat shellfish"),
        ("I'm allergic to walnuts and celery", "I'm not allergic to celery"),
        ("I'm vegan", "I don't eat meat"),
        ("I'm vegan", "I'm not a student"),
        ("I live in Otley", "I'm a student in Otley"),
        ("I'm vegan", "I'm a student"),
        ("I live in Otley", "I don't live in Leeds"),
    ],
)
async def test_a_correction_leaves_a_fact_that_it_does_not_deny(talk, fact, remark):
    assert await filed(talk, fact) == [fact]
    in_private = await talk.other("private").says("Mia", f"/correct {remark}")
    assert not await retract_from_afar(talk.services, talk.shelf, ZONE, in_private)
    await talk.corrects("Mia", f"/correct {remark}")
    assert fact in await talk.facts("Mia")


@pytest.mark.parametrize(
    ("lines", "remark", "left"),
    [
        (["I'm vegan", "I'm vegan by the way"], "I'm not vegan", []),
        (["I'm vegan", "I'm vegan by the way"], "that's wrong", []),
        (["I'm allergic to lychees"], "I'm not allergic to lychees", []),
        (["I live in Leeds", "I live in Otley", "I live in Otley now"], "I don't live in Otley", ["I live in Leeds"]),
        (["I'm vegan", "I'm pescatarian"], "I'm not pescatarian", ["I'm vegan"]),
    ],
)
async def test_a_denial_brings_back_no_earlier_wording_of_what_it_denies(talk, lines, remark, left):
    assert await filed(talk, *lines) == lines[-1:]
    await talk.corrects("Mia", f"astra, {remark}")
    assert await talk.facts("Mia") == left


@pytest.mark.parametrize(("text", "needs"), [("I want chicken", []), ("i cant eat chicken", ["no chicken"])])
def test_a_word_that_ends_in_nt_denies_nothing(text, needs):
    assert needs_of(Fact(id=1, topic="diet", text=text, sources=(), at=START)) == needs

"""Faults that users of other memory systems have reported, each tried on Astra.

The two on condensation are in test_short_and_long_term.py.
"""

from datetime import timedelta

from astra.agents.memory_keeper.importing import learn_from_import
from astra.events import Message
from astra.memory.documents import Documents
from astra.memory.erasure import find_messages
from astra.memory.importing import by_members, store_messages
from astra.memory.summaries import SUMMARY, Summary
from tests.memory.conftest import START, ZONE, on_disk, person
from tests.memory.scripts import NO_QUESTIONS, digest, draft, edit, edits


async def test_what_was_recalled_is_not_filed_again(modelled, gemini):
    """https://github.com/mem0ai/mem0/issues/4573"""
    await modelled.says("Mia", "I'm vegan")
    gemini.will(draft(), edits(edit("Mia", "add", ["vegan"], topic="diet", text="Vegan")))
    await modelled.file()
    await modelled.says("Astra", "Mia said on 1 March that she is vegan")
    await modelled.says("Mia", "correct")
    echoes = [edit("Mia", "add", ["1 March"], text="Eats plants"), edit("Mia", "add", ["correct"], text="Vegan")]
    gemini.will(NO_QUESTIONS, draft(), edits(*echoes))
    assert len((await modelled.file()).refused) == 2
    assert await modelled.facts("Mia") == ["Vegan"]


async def test_the_new_employer_replaces_the_old_and_is_found_first(talk):
    """https://github.com/mem0ai/mem0/issues/4956"""
    await talk.says("Mia", "I work at Hendry Logistics")
    talk.wait(days=90)
    await talk.says("Mia", "left Hendry, I started at Calder Water on Monday")
    await talk.file()
    assert await talk.facts("Mia") == ["…, I started at Calder Water on Monday"]
    assert await talk.search("where does Mia work?", 1) == ["left Hendry, I started at Calder Water on Monday"]


async def test_an_imported_yesterday_counts_from_its_message(talk):
    """https://github.com/mem0ai/mem0/pull/5000"""
    long_ago = START - timedelta(days=700)
    await store_messages(
        talk.shelf, [Message(id="1", at=long_ago, author=person("Mia"), text="I moved to Ilkley yesterday")]
    )
    await learn_from_import(talk.services, talk.shelf, ZONE)
    (fact,) = (await Documents.load(talk.shelf)).of(person("Mia")).facts
    (summary,) = await talk.shelf.all(SUMMARY, Summary)
    assert (fact.at, summary.since) == (long_ago, long_ago)


async def test_a_new_fact_retires_nothing_unrelated(talk):
    """https://github.com/getzep/graphiti/issues/1728"""
    lines = ["I live in Otley", "I'm allergic to eggs", "I have a spaniel", "I work at Calder Water"]
    for line in (*lines, "I'm allergic to kiwi", "I moved to Ilkley", "I just adopted a cat"):
        await talk.says("Mia", line)
        await talk.file()
    assert await talk.facts("Mia") == [*lines[1:], "I'm allergic to kiwi", "I moved to Ilkley", "I just adopted a cat"]


async def test_an_erased_fact_does_not_live_on_in_a_summary(modelled, gemini, tmp_path):
    """https://github.com/getzep/graphiti/issues/1837"""
    said = await modelled.says("Mia", "the tests say that it's epilepsy", to_astra=True)
    for number in range(8):
        await modelled.says("Astra", f"the table number {number} is booked")
    gemini.will(digest("Mia has a seizure disorder.", "number 1"))
    await modelled.upkeep.enshrine()
    assert on_disk(tmp_path, "seizure")
    await modelled.forget(await find_messages(modelled.shelf, [said.key]))
    assert on_disk(tmp_path, "seizure", "epilepsy", "number 1") == ["number 1"]


async def test_what_the_bot_repeats_is_filed_under_nobody(talk):
    """https://github.com/plastic-labs/honcho/issues/973"""
    await talk.says("Astra", "I'm allergic to shellfish")
    exported = [
        Message(id=str(number), at=START, author=author, text="I live in Leeds")
        for number, author in enumerate([person("astra").model_copy(update={"id": "7"}), person("Helper")])
    ]
    await store_messages(talk.shelf, by_members(exported, bot_id="id-helper"))
    await learn_from_import(talk.services, talk.shelf, ZONE)
    await talk.file()
    assert (await Documents.load(talk.shelf)).by_owner == {}


async def test_a_group_does_not_collapse_into_one_user(talk):
    """https://github.com/CortexReach/memory-lancedb-pro/issues/912"""
    await talk.says("Tom", "I live in Otley")
    await talk.says("Mia", "I live in Ilkley")
    await talk.says("Tom", "I live in Leeds", author=person("Tom").model_copy(update={"id": "another-tom"}))
    await talk.file()
    documents = (await Documents.load(talk.shelf)).by_owner
    assert {owner: [fact.text for fact in one.facts] for owner, one in documents.items()} == {
        "id-tom": ["I live in Otley"],
        "id-mia": ["I live in Ilkley"],
        "another-tom": ["I live in Leeds"],
    }

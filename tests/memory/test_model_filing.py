import asyncio
from datetime import timedelta

from astra.agents.memory_keeper.importing import learn_from_import
from astra.events import Message
from astra.memory.documents import Documents
from astra.memory.erasure import find_messages
from astra.memory.importing import store_messages
from tests.gemini import failure, text
from tests.memory.conftest import START, ZONE, person
from tests.memory.scripts import NO_CHANGE, NO_QUESTIONS, draft, edit, edits, number_of, prompt_of


async def test_the_writer_gets_answers_from_the_whole_history_and_the_edit_cites_them(modelled, gemini):
    old = await modelled.says("Mia", "the doctor thinks the swelling was the prawns")
    for number in range(8):
        await modelled.says("Tom", f"goal number {number}")
    gemini.will(NO_CHANGE)
    await modelled.file()
    modelled.wait(days=60)
    new = await modelled.says("Mia", "tests are back and she was right")
    added = edit("Mia", "add", ["the prawns", "tests are back"], topic="allergy", text="Allergic to prawns")
    gemini.will(text({"questions": ["What did Mia's doctor think?"]}), draft(), edits(added))
    await modelled.file()
    assert "prawns" not in prompt_of(gemini.requests[1])
    assert "prawns" in prompt_of(gemini.requests[2])
    (fact,) = (await Documents.load(modelled.shelf)).of(person("Mia")).facts
    assert (fact.text, fact.sources, len(gemini.requests)) == ("Allergic to prawns", (old.key, new.key), 4)


async def test_the_first_live_talk_is_explained_by_an_import(modelled, gemini):
    past = Message(id="1", at=START - timedelta(days=9), author=person("Mia"), text="the doctor blames the prawns")
    await store_messages(modelled.shelf, [past])
    await modelled.says("Mia", "tests are back and she was right")
    gemini.will(text({"questions": ["What did Mia's doctor think?"]}), NO_CHANGE)
    await modelled.file()
    assert "prawns" in prompt_of(gemini.requests[1])


async def test_a_sharpened_fact_keeps_its_sources_and_a_replaced_one_does_not(modelled, gemini):
    async def sources_after(words, change, *asked):
        said = await modelled.says("Mia", words)
        gemini.will(*asked, draft(), edits(change))
        await modelled.file()
        return said.key, (await Documents.load(modelled.shelf)).of(person("Mia")).facts[0].sources

    first, _ = await sources_after("my son", edit("Mia", "add", ["my son"], text="Has a son"))
    second, sources = await sources_after(
        "he is 9", edit("Mia", "change", ["is 9"], id=1, text="Has a son, 9"), NO_QUESTIONS
    )
    assert sources == (first, second)
    third, sources = await sources_after(
        "nephew", edit("Mia", "change", ["nephew"], id=2, text="Has a nephew"), NO_QUESTIONS
    )
    assert sources == (third,)


async def test_only_edits_that_rest_on_the_persons_own_new_words_are_applied(modelled, gemini):
    await modelled.says("Mia", "I'm vegan")
    gemini.will(draft(), edits(edit("Mia", "add", ["vegan"], topic="diet", text="Vegan")))
    await modelled.file()
    await modelled.says("Astra", "Mia keeps bees")
    await modelled.says("Tom", "Mia hates jazz")
    await modelled.says("Mia", "I am a dentist", forwarded=True)
    await modelled.says("Mia", "hello")
    unfounded = [
        edit("Mia", "add", [99], text="Invented"),
        edit("Mia", "add", [], text="Uncited"),
        edit("Mia", "add", ["keeps bees"], text="Keeps bees"),
        edit("Astra", "add", ["keeps bees", "hello"], text="Keeps bees"),
        edit("Mia", "add", ["hates jazz"], text="Hates jazz"),
        edit("Mia", "add", ["dentist"], text="Dentist"),
        edit("Mia", "add", ["I'm vegan"], text="Eats no animal products"),
        edit("Mia", "add", ["hello"], text="vegan."),
        edit("Mia", "remove", ["hello"], id=1, why=""),
        edit("Tom", "remove", ["hates jazz"], id=1),
        edit("The group", "add", ["hello"], topic="speaking", text="Astra should speak up more."),
    ]
    gemini.will(NO_QUESTIONS, draft(), edits(*unfounded))
    keeper = await modelled.file()
    assert (len(keeper.refused), keeper.versions, await modelled.facts("Mia")) == (len(unfounded), [], ["Vegan"])


async def test_a_fact_that_the_writer_leaves_out_stays_when_the_diff_fails(modelled, gemini):
    await modelled.says("Mia", "I'm vegan")
    gemini.will(draft(), edits(edit("Mia", "add", ["vegan"], topic="diet", text="Vegan")))
    await modelled.file()
    await modelled.says("Mia", "got a cat")

    def forgetful(request):
        cat = {"topic": "pet", "text": "Has a cat", "sources": [number_of(request, "got a cat")]}
        return text({"documents": [{"person": "Mia", "facts": [cat]}]})

    gemini.will(NO_QUESTIONS, forgetful, failure(400))
    await modelled.file()
    assert await modelled.facts("Mia") == ["Vegan", "Has a cat"]


async def test_when_the_writer_fails_the_local_tier_files(modelled, gemini):
    await modelled.says("Mia", "I'm allergic to shellfish")
    await modelled.file()
    assert (await modelled.facts("Mia"), len(gemini.requests)) == (["I'm allergic to shellfish"], 1)


async def test_imported_talk_is_dated_by_its_messages_and_cannot_undo_newer_facts(modelled, gemini):
    await modelled.says("Mia", "I live in Ilkley")
    gemini.will(draft(), edits(edit("Mia", "add", ["Ilkley"], topic="home", text="Lives in Ilkley")))
    await modelled.file()
    then = START - timedelta(days=800)
    await store_messages(
        modelled.shelf, [Message(id="1", at=then, author=person("Mia"), text="moved to Otley yesterday")]
    )
    change = edit("Mia", "change", ["Otley"], id=1, topic="home", text="Lives in Otley")
    gemini.will(draft(), edits(change, edit("Mia", "add", ["Otley"], text="Moved house on 20 December 2024")))
    await learn_from_import(modelled.services, modelled.shelf, ZONE)
    assert 'Sat 21 Dec 2024 18:00 "Mia": "moved to Otley yesterday"' in prompt_of(gemini.requests[2])
    home, move = (await Documents.load(modelled.shelf)).of(person("Mia")).facts
    assert (home.text, move.at) == ("Lives in Ilkley", then)


async def test_feedback_becomes_an_example_for_the_writer_of_that_chat_alone(modelled, gemini):
    await modelled.says("Mia", "quitting to become a shepherd")
    gemini.will(draft(), edits(edit("Mia", "add", ["shepherd"], topic="job", text="Shepherd")))
    gemini.will(text({"kind": "wrong", "wrong_facts": [1], "lesson": "Mia's odd careers are a running joke."}))
    await modelled.corrects("Mia", "astra I am obviously not a shepherd")
    assert await modelled.facts("Mia") == []
    elsewhere = modelled.other("elsewhere")
    for talk, questions in ((modelled, [NO_QUESTIONS]), (elsewhere, [])):
        await talk.says("Mia", "quitting to become a pirate")
        gemini.will(*questions, NO_CHANGE)
        await talk.file()
        assert ("running joke" in prompt_of(gemini.requests[-1])) == (talk is modelled)


async def test_feedback_cannot_reach_another_persons_fact(modelled, gemini):
    await modelled.says("Mia", "I'm allergic to shellfish")
    gemini.will(failure(400), text({"kind": "wrong", "wrong_facts": [1]}))
    await modelled.corrects("Tom", "astra Mia is not allergic to anything")
    assert await modelled.facts("Mia") == ["I'm allergic to shellfish"]


async def test_a_message_erased_while_the_model_reads_it_is_not_filed(modelled, gemini):
    said, loop = await modelled.says("Mia", "I have epilepsy"), asyncio.get_running_loop()
    erasure = await find_messages(modelled.shelf, [said.key])

    def erased_meanwhile(request):
        asyncio.run_coroutine_threadsafe(modelled.forget(erasure), loop).result()
        return draft()

    gemini.will(erased_meanwhile, edits(edit("Mia", "add", ["epilepsy"], topic="health", text="Has epilepsy")))
    await modelled.file()
    assert (await modelled.facts("Mia"), len(gemini.requests)) == ([], 2)

from datetime import timedelta

from astra.agents.memory_keeper.importing import learn_from_import
from astra.events import Message
from astra.memory.documents import Documents
from astra.memory.erasure import find_messages, find_person
from astra.memory.importing import store_messages
from astra.memory.summaries import SUMMARY, Summary
from astra.memory.vectors import VECTORS, Block
from astra.transcripts.typed import known_by_name
from tests.gemini import text
from tests.memory.conftest import START, ZONE, on_disk, person
from tests.memory.scripts import NO_QUESTIONS, digest, draft, edit, edits


async def test_a_forgotten_person_leaves_no_bytes_and_others_lose_nothing(modelled, gemini, tmp_path):
    planted = ("Quillhaven", "Vorplex", "zibbleflam", "Marisol")
    await modelled.says("Marisol", "I live in Quillhaven")
    await modelled.says("Marisol", "are you still off sesame?")
    await modelled.says("Tom", "yes, always")
    gemini.will(
        draft(),
        edits(
            edit("Marisol", "add", ["Quillhaven"], topic="home", text="Lives in Quillhaven"),
            edit("Tom", "add", ["off sesame", "always"], topic="diet", text="Avoids sesame"),
        ),
    )
    await modelled.file()
    moved = await modelled.says("Marisol", "moved to Vorplex")
    gemini.will(NO_QUESTIONS, draft(), edits(edit("Marisol", "change", ["Vorplex"], id=1, text="Lives in Vorplex")))
    gemini.will(text({"kind": "missed", "text": "Collects zibbleflam", "lesson": "Note her zibbleflam."}))
    await modelled.corrects("Marisol", "astra remember I collect zibbleflam")
    await modelled.says("Astra", "Noted: Collects zibbleflam")
    for number in range(4):
        await modelled.says("Tom", f"the ferry number {number} sails past several rather famous lighthouses")
    gemini.will(digest("Someone has left Quillhaven and a ferry sails.", "ferry number 1"))
    await modelled.upkeep.fall_asleep()
    assert on_disk(tmp_path, *planted) == list(planted)
    assert await modelled.search("Quillhaven", 1)

    await modelled.forget(await find_person(modelled.shelf, person("Marisol")))

    assert on_disk(tmp_path, *planted) == []
    assert not [hit for hit in await modelled.search("Quillhaven") if "Quillhaven" in hit]
    keys = [key for block in await modelled.shelf.all(VECTORS, Block) for key in block.keys]
    assert (moved.key in keys, len(keys)) == (False, 5)
    assert await modelled.facts("Tom") == ["Avoids sesame"]
    (summary,) = await modelled.shelf.all(SUMMARY, Summary)
    assert "the ferry number 1 sails past several rather famous lighthouses" in [line.text for line in summary.lines]


async def test_what_a_model_copied_into_other_documents_goes_too(modelled, gemini, tmp_path):
    await modelled.says("Marisol", "do you still go to Quillhaven?")
    await modelled.says("Tom", "yes, we all do")
    copies = [
        edit("Tom", "add", ["still go", "we all do"], text="Visits Quillhaven"),
        edit("The group", "add", ["we all do"], topic="custom", text="Meets in Quillhaven"),
        edit("Tom", "add", ["we all do"], text="Sociable", why="Marisol asked about Quillhaven."),
    ]
    gemini.will(draft(), edits(*copies))
    await modelled.file()
    await modelled.forget(await find_person(modelled.shelf, person("Marisol")))
    assert (on_disk(tmp_path, "Quillhaven", "Marisol"), await modelled.facts("Tom")) == ([], ["Sociable"])


async def test_one_message_goes_with_every_wording_and_every_fact_from_it(talk, tmp_path):
    await talk.says("Mia", "I'm vegan")
    await talk.says("Mia", "I have epilepsy", id="7")
    said = await talk.says("Mia", "I have mild epilepsy", id="7")
    await talk.upkeep.fall_asleep()
    assert await talk.forget(await find_messages(talk.shelf, [said.key])) == 1
    assert (on_disk(tmp_path, "epilepsy"), await talk.facts("Mia")) == ([], ["I'm vegan"])


async def test_a_later_import_honours_the_markers_in_that_chat_alone(talk, tmp_path):
    def export(author):
        lines = [("Mia", "I live in Quillhaven"), ("Tom", "my pin is zibbleflam"), ("Tom", "I'm vegan")]
        return [
            Message(id=str(n), at=START + timedelta(minutes=n), author=author(name), text=words)
            for n, (name, words) in enumerate(lines)
        ]

    await store_messages(talk.shelf, export(person))
    await learn_from_import(talk.services, talk.shelf, ZONE)
    await talk.forget(await find_person(talk.shelf, person("Mia")))
    await talk.forget(await find_messages(talk.shelf, ["i000000000002"]))
    for author in (person, known_by_name):
        tally = await store_messages(talk.shelf, export(author))
        assert (tally.added, tally.known, tally.erased) == (0, 1, 2)
    assert on_disk(tmp_path, "Quillhaven", "zibbleflam") == []
    assert list((await Documents.load(talk.shelf)).by_owner) == ["id-tom"]
    assert (await store_messages(talk.other("elsewhere").shelf, export(person))).added == 3

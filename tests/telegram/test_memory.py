import json
import logging
from datetime import timedelta

from astra.agents.memory_keeper import answering
from astra.runners.memory import open_memory
from astra.settings import load_settings
from tests.memory.conftest import on_disk
from tests.telegram.live import stored


def vector_keys(live, group):
    return {key for body in stored(live.home, live.chats[group], "vectors") for key in json.loads(body)["keys"]}


async def test_an_allergy_reaches_the_card_and_the_venue_but_nothing_said_in_private_does(live, venue):
    await live.say(live.tom, "I'm allergic to shellfish by the way")
    await live.say(live.raj, "hello all")
    assert "stays here" in await live.whisper(live.raj, "remember that I'm coeliac")
    await live.book()
    assert "Tom: allergic to shellfish" in live.card.text
    assert venue.jobs[0].notes == "Dietary needs. 1 guest: allergic to shellfish."
    assert not [message for message in live.group.from_bot if "coeliac" in message.text]

    await live.say(live.tom, "astra what do you know about me?")
    assert "in private" in live.said[-1].text
    known = await live.whisper(live.tom, "/start")
    assert "From Friends:\n• “I'm allergic to shellfish by the way” (Tom, 1 Mar 2027)" in known
    assert "taken it out in Friends" in await live.whisper(live.tom, "I'm not allergic to shellfish, zibbleflam")
    assert "shellfish" not in live.card.text
    group = live.chats[live.group]
    assert not [body for kind in ("version", "example") for body in stored(live.home, group, kind) if "zibble" in body]


async def test_forget_me_covers_one_group_from_there_and_every_group_from_private(idle):
    work = idle.add_group("Work")
    live = await idle.start()
    await live.say(live.mia, "I live in Quillhaven")
    await live.say(live.mia, "I work at Vorplex", work)
    await live.whisper(live.mia, "remember that I collect zibbleflam")
    live.clock.set(live.clock.now() + timedelta(hours=1))
    await live.say(live.mia, "astra forget me")
    assert "What remains" in live.said[-1].text
    assert on_disk(live.home, "Quillhaven", "Vorplex", "zibbleflam") == ["Vorplex"]
    await live.whisper(live.mia, "/forget me")
    assert on_disk(live.home, "Vorplex") == []


async def test_forget_me_leaves_no_bytes_in_the_data_folder_or_the_log(idle, venue, caplog):
    caplog.set_level(logging.DEBUG, logger="astra")
    zoe = idle.api.user("Zoevanna")
    club = idle.add_group("Club", [idle.mia, idle.tom, zoe])
    live = await idle.start()
    planted = ["Zoevanna", "Quillhaven", "Snorkwell", "zibbleflam", "QX7731", "Vorplex", "frobnitz", "blorptastic"]
    await live.say(zoe, "I live in Quillhaven and I'm allergic to frobnitz", club)
    await live.say(zoe, "dinner friday at 7? Snorkwell Kitchen https://snorkwell.example/", club)
    await live.tap(live.tom, "In", live.cards(club)[-1], club)
    await live.say(zoe, "/remind friday 5pm bring the zibbleflam", club)
    await live.say(zoe, "astra remember that I work at Vorplex", club)
    club.edit(await live.say(zoe, "my locker is QX7731", club), "my locker is blorptastic")
    await live.settle()
    await live.say(live.tom, "astra where does she work?", club)
    await live.whisper(zoe, "what do you know about me?")
    live.clock.set(live.clock.now() + timedelta(hours=1))
    await live.tap(live.tom, "Maybe", live.cards(club)[-1], club)  # any edit shows the engine that the chat is asleep
    assert on_disk(live.home, *planted) == planted
    assert {"engine.db", "astra.db-wal"} <= {path.name for path in live.home.iterdir()}
    embedded = vector_keys(live, club)

    await live.say(zoe, "astra forget me", club)
    assert on_disk(live.home, *planted) == []
    assert len(embedded - vector_keys(live, club)) >= 6
    assert [word for word in planted if word in caplog.text] == []


async def test_an_edit_replaces_the_fact_and_a_reply_erases_only_ones_own_message(live):
    said = await live.say(live.tom, "I'm allergic to walnuts")
    live.group.edit(said, "I'm allergic to cashews")
    await live.settle()
    assert [one.needs for one in live.state.needs] == [["allergic to cashews"]]
    await live.say(live.mia, "/forget", reply_to=said)
    assert on_disk(live.home, "cashews")
    await live.say(live.tom, "/forget", reply_to=said)
    assert on_disk(live.home, "walnuts", "cashews") == []


async def test_a_long_answer_waits_whole_for_a_private_chat(live, monkeypatch):
    monkeypatch.setattr(answering, "LONGEST_POST", 60)
    facts = ["I live in Otley", "I'm vegan", "I have a spaniel", "I'm allergic to sesame"]
    for line in (*facts, "/memory", "/memory"):
        await live.say(live.tom, line)
    held = [post.text for post in live.state.members[str(live.tom.id)].held]
    assert [sum(f"• “{fact}”" in text for text in held) for fact in facts] == [1, 1, 1, 1]
    assert len(held) > len(facts)


async def test_the_command_line_finds_a_group_by_its_id_as_a_supergroup(idle):
    club = idle.add_group("Club", supergroup=False)
    live = await idle.start()
    await live.say(live.tom, "hello", club)
    current = club.upgrade()
    await live.settle()
    async with open_memory(load_settings(), str(current)) as opened:
        assert opened.shelf.chat == live.chats[club] != f"telegram:{current}"

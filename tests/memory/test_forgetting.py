"""Which messages a request to forget means, and what an import then makes of them."""

from datetime import timedelta

import pytest

from astra.agents.memory_keeper.answering import LOOKED_BACK, NOTHING_TO_FORGET, Answerer
from astra.chats import Ask
from astra.events import Message
from astra.intents import AskMemory, Say
from astra.members import meet
from astra.memory.asks import CONFIRM_FORGETTING, intent_to_forget
from astra.memory.erasure import find_messages, find_person
from astra.memory.importing import store_messages
from astra.memory.log import HEARD, whole_log
from astra.transcripts.typed import known_by_name
from tests.memory.conftest import START, person

SUPERGROUP = "-1001234567890"


async def texts(talk):
    return [said.text for said in await whole_log(talk.shelf)]


async def asks(talk, request, words, about=None):
    remark, archive = await talk.says("Mia", words, to_astra=True), talk.services.archive
    await archive.edit(talk.shelf.chat, lambda edit: meet(edit.chat, remark.person))
    ask = Ask(request=request, member=remark.author, message=remark.id, about=about, topic=None)
    return (await Answerer(talk.services, await archive.load(talk.shelf.chat), ask).answer()).aloud


def export(*lines, start=START, author=known_by_name):
    return [
        Message(id=str(n), at=start + timedelta(minutes=n), author=author("Mia"), text=words)
        for n, words in enumerate(lines, start=1)
    ]


@pytest.mark.parametrize("target", ["long ago", "imported", "forwarded", "answered"])
async def test_a_reply_erases_the_message_that_it_points_at(talk, target):
    about = f"{SUPERGROUP}:1"
    if target == "imported":
        await store_messages(talk.shelf, export("I have epilepsy", author=person))
    else:
        await talk.says("Mia", "I have epilepsy", id=about, forwarded=target == "forwarded")
    if target == "answered":
        about = (await talk.says("Astra", "Noted.", reply_to=about)).id
    chatter = Message(id="t", at=START, author=person("Tom"), text="ok")
    count = LOOKED_BACK if target == "long ago" else 1
    await talk.services.archive.edit(talk.shelf.chat, lambda edit: [edit.keep(HEARD, chatter) for _ in range(count)])
    await talk.says("Mia", "I have a spaniel")
    await asks(talk, "forget_that", "/forget", about)
    assert set(await texts(talk)) == {"ok", "I have a spaniel"}


@pytest.mark.parametrize("about", [f"{SUPERGROUP}:99", "-4321:1"])
async def test_a_reply_to_a_message_that_is_not_known_erases_no_other(talk, about):
    await store_messages(talk.shelf, export("I have epilepsy", author=person))
    await talk.says("Mia", "I have a spaniel")
    assert await asks(talk, "forget_that", "/forget", about) == NOTHING_TO_FORGET
    assert await texts(talk) == ["I have epilepsy", "I have a spaniel"]


@pytest.mark.parametrize(
    ("meaning", "forms"),
    [
        (AskMemory("forget_me"), ["me", "Me please!", "about me, thanks"]),
        (AskMemory("forget_that"), ["", "this", "that please", "my last message", "that, I was oversharing"]),
        (AskMemory("forget_about"), ["my knee", "everything about my knee", "that I have a metal knee", "meat"]),
        (Say(CONFIRM_FORGETTING), ["me for Friday", "me, I'm ill", "everything", "all my data", "it all"]),
    ],
)
def test_the_words_after_the_command(meaning, forms):
    assert [form for form in forms if intent_to_forget(form, is_reply=False) != meaning] == []


async def test_giving_up_a_seat_erases_nothing_however_it_is_read(talk):
    await talk.says("Mia", "Friday is good")
    for request in ("forget_about", "forget_that"):
        assert await asks(talk, request, "astra forget me for Friday") == CONFIRM_FORGETTING
    assert "Friday is good" in await texts(talk)


async def test_words_that_others_have_used_too_leave_astras_posts(talk):
    await talk.says("Tom", "my sister is pregnant, and the blood drive needs a test")
    first = await talk.says("Mia", "I'm pregnant")
    second = await talk.says("Mia", "blood test tomorrow, for HIV")
    for post in ("Mia, 1 Mar 2027: “I'm pregnant”", "Good luck with the blood test", "Ask about HIV", "A test drive?"):
        await talk.says("Astra", post)
    await talk.forget(await find_messages(talk.shelf, [first.key, second.key]))
    assert (await texts(talk))[1:] == ["A test drive?"]


async def test_an_export_doubles_no_message_that_was_reworded_as_it_was_heard(talk):
    written = ["@the_bot wait… ½ of us", "/plan@the_bot", "as edited later"]
    for number, heard in enumerate(["Astra wait... 1\u20442 of us", "/plan", "as first written"], start=1):
        await talk.says("Mia", heard, id=f"{SUPERGROUP}:{number}")
    assert (await store_messages(talk.shelf, export(*written, author=person))).added == 0
    renumbered = [one.model_copy(update={"id": f"70{one.id}"}) for one in export(*written[:2], author=person)]
    assert (await store_messages(talk.shelf, renumbered)).added == 0


async def test_a_message_that_was_imported_and_then_heard_goes_in_both_copies(talk):
    await store_messages(talk.shelf, export("I have epilepsy", author=person))
    heard = await talk.says("Mia", "I have epilepsy", id=f"{SUPERGROUP}:1")
    await talk.forget(await find_messages(talk.shelf, [heard.key]))
    assert await texts(talk) == []


async def test_what_someone_writes_after_being_forgotten_can_be_imported(talk):
    await store_messages(talk.shelf, export("I have epilepsy"))
    talk.wait(hours=1)
    await talk.forget(await find_person(talk.shelf, known_by_name("Mia")))
    in_another_zone = export("I have epilepsy", start=START + timedelta(hours=9))
    older, newer = (export(words, start=START + timedelta(days=days)) for words, days in (("old", -9), ("new", 1)))
    await store_messages(talk.shelf, [*older, *in_another_zone, *newer])
    await store_messages(talk.shelf, export("no times", start=START + timedelta(days=2)), undated=True)
    assert await texts(talk) == ["new"]


async def test_an_erased_messages_number_does_not_bar_another_export(talk):
    await store_messages(talk.shelf, export("I have epilepsy"))
    await talk.forget(await find_messages(talk.shelf, ["i000000000001"]))
    await store_messages(talk.shelf, export("I have epilepsy", start=START + timedelta(hours=9)))
    await store_messages(talk.shelf, export("I have a spaniel", start=START + timedelta(days=9)))
    assert await texts(talk) == ["I have a spaniel"]

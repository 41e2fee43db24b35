"""Memory as a typed chat meets it: through turns, cards and upkeep."""

from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from astra import inbox
from astra.agents.memory_keeper.tending import tend_memory
from astra.agents.services import open_services
from astra.agents.typed_chat import TypedChat, without_waiting
from astra.chats import Ask, Chat, Member, Needs
from astra.clock import ShiftedClock
from astra.diets import booking_notes
from astra.events import Message
from astra.memory.asks import MOST_PINS
from astra.memory.erasure import find_person
from astra.memory.live import forget
from astra.memory.log import whole_log
from astra.memory.recent import load_short_term
from astra.memory.shelf import Shelf
from astra.memory.summaries import SUMMARY, Summary
from astra.plans import Availability, Plan, Reply
from astra.settings import Settings
from astra.transcripts.typed import Line, known_by_name
from astra.when.windows import Window
from tests.gemini import call, reply, text
from tests.memory.conftest import START, on_disk
from tests.memory.scripts import draft, edit, edits, prompt_of

CRAB = "dinner friday at 7? The Crab Shack https://crab.example/"


class Friends:
    def __init__(self, services, chat="terminal:friends"):
        self.services, self.shown = services, []
        self.chat, self.shelf = TypedChat(services, chat, self.shown.append), Shelf(services.store, chat)

    async def say(self, name, words, **later):
        """Returns what Astra then showed."""
        self.shown.clear()
        await self.chat.type(Line(name, words, self.services.clock.now() + timedelta(**later) if later else None))
        await self.chat.settle()
        return "\n".join(self.shown)


@asynccontextmanager
async def opened():
    clock = ShiftedClock()
    clock.set(START)
    async with open_services(Settings(), clock=clock) as services:
        yield Friends(without_waiting(services))


@pytest.fixture
async def friends():
    async with opened() as friends:
        yield friends


async def test_an_allergy_from_months_ago_warns_on_the_card_until_it_is_corrected(friends):
    assert await friends.say("Wren", "ha, no. I'm allergic to shellfish") == ""
    card = await friends.say("Mia", CRAB, days=140)
    assert "Warning: The Crab Shack may not suit Wren (allergic to shellfish)." in card
    assert "Wren: allergic to shellfish" in await friends.say("Wren", "[In]")
    answer = await friends.say("Tom", "astra who is allergic to shellfish?")
    assert "Wren, 1 Mar 2027: “ha, no. I'm allergic to shellfish”" in answer
    after = await friends.say("Wren", "astra that's wrong, I'm not allergic to shellfish")
    assert "(edits)" in after
    assert "shellfish" not in after


async def test_a_group_that_asked_astra_to_speak_up_gets_the_warning_as_a_message_once(friends):
    await friends.say("Mia", CRAB)
    assert "speak up more" in await friends.say("Tom", "astra you should have said something")
    assert "Astra: Warning" in await friends.say("Wren", "I'm allergic to crab")
    assert "Astra: Warning" not in await friends.say("Tom", "[In]")


async def test_a_chat_that_falls_asleep_is_filed_and_summarised_and_then_keeps_no_timer(friends):
    await friends.say("Mia", "I live in Otley, right beside the old paper mill on the river")
    friends.services.clock.set(START + timedelta(hours=1))
    await friends.chat.settle()
    assert len(await friends.shelf.all(SUMMARY, Summary)) == 1
    assert await friends.services.store.due(START + timedelta(days=999)) == []
    shown = await friends.say("Mia", "/memory")
    assert shown.startswith("Astra (to Mia only)")
    assert "“I live in Otley, right beside the old paper mill on the river” (Mia, 1 Mar 2027)" in shown


@pytest.mark.parametrize(
    ("lines", "gone", "kept"),
    [
        (["I have a spaniel", "I have epilepsy", "astra forget that"], "epilepsy", "spaniel"),
        (["I have epilepsy", "I have a spaniel", "astra, forget what I said about my epilepsy"], "epilepsy", "spaniel"),
        (["I have a spaniel", "I have epilepsy", "astra forget that, I was oversharing"], "epilepsy", "spaniel"),
        (
            ["I have epilepsy", "I have a spaniel", "astra forget about my epilepsy, it's personal"],
            "epilepsy",
            "spaniel",
        ),
        (["I live in Otley", "I have a spaniel", "astra forget where I live"], "Otley", "spaniel"),
        (["I have a spaniel", "I have epilepsy", "/memory", "/forget"], "epilepsy", "spaniel"),
    ],
)
async def test_forgetting_one_thing_leaves_the_rest(friends, tmp_path, lines, gone, kept):
    await friends.say("Tom", "my sister has a tandem")
    for line in lines:
        answer = await friends.say("Mia", line, hours=1)
    assert "I have erased that message" in answer
    assert on_disk(tmp_path, gone, kept, "tandem") == [kept, "tandem"]


async def test_forget_me_reaches_plans_reminders_and_cards(friends, tmp_path):
    planted = ("Quillhaven", "Vorplex", "zibbleflam", "Snorkwell")
    await friends.say("Marisol", "dinner friday at 7? Snorkwell Kitchen https://snorkwell.example/")
    await friends.say("Tom", "[In]")
    await friends.say("Marisol", "dinner friday at 7? Vorplex Grill https://vorplex.example/", days=14)
    await friends.say("Tom", "[In]")
    await friends.say("Marisol", "I live in Quillhaven and I'm vegan")
    await friends.say("Marisol", "/remind friday 5pm bring the zibbleflam")
    assert on_disk(tmp_path, *planted) == list(planted)
    shown = await friends.say("Marisol", "astra please forget me")
    assert on_disk(tmp_path, *planted, "vegan") == []
    assert "In: Someone, Tom" in shown
    assert "What remains" in shown


async def test_forget_me_reaches_what_was_made_of_words_that_others_used_too(friends):
    archive, chat = friends.services.archive, friends.shelf.chat
    await friends.say("Tom", CRAB)
    await friends.say("Tom", "my sister is pregnant and had an HIV test, then a scan")
    await friends.say("Mia", "/remind in 1 hour scan")
    await friends.say("Mia", "/remind friday 5pm HIV test")
    assert "Reminder: scan" in await friends.say("Mia", "/correct remember that I'm pregnant", minutes=61)
    stated = {known_by_name("Mia").id: Availability(windows=[Window(can=False)], source="a poll", at=START)}
    await archive.edit(chat, lambda edit: edit.chat.plans[0].availability.update(stated))
    unheeded = [said.id for said in await whole_log(friends.shelf) if said.name == "Mia"]
    await archive.edit(chat, lambda edit: edit.chat.slept_through.extend(unheeded))
    assert [alarm.note for alarm in (await archive.load(chat)).alarms] == ["HIV test"]
    await forget(archive, chat, await find_person(friends.shelf, known_by_name("Mia")))
    after = await archive.load(chat)
    assert (after.alarms, after.plans[0].availability, after.slept_through) == ([], {}, [])
    left = [said.name for said in await whole_log(friends.shelf) if "pregnant" in said.text or "scan" in said.text]
    assert left == ["Tom"]


@pytest.mark.parametrize("occasion", ["a question", "a live plan"])
async def test_talk_that_seems_idle_is_read_by_the_model_when_it_matters(modelled, gemini, occasion):
    services, chat = modelled.services, modelled.shelf.chat
    said = await modelled.says("Mia", "soy alérgica al marisco")

    async def sleep(**state):
        heard = {
            "heard": int(said.key),
            "enshrined": 0,
            "last_heard": said.at,
            "members": {said.author: Member(name="Mia")},
        }
        await services.archive.edit(chat, lambda edit: vars(edit.chat).update(heard | state))
        await modelled.mark_read()
        await tend_memory(chat, services, asleep=True)

    await sleep()
    assert gemini.requests == []
    gemini.will(draft(), edits(edit("Mia", "add", ["marisco"], topic="allergy", text="Allergic to shellfish")))
    if occasion == "a question":
        remark = await modelled.says("Mia", "/memory", to_astra=True)
        await sleep(asks=[Ask(request="show", member=said.author, message=remark.id, about=None, topic=None)])
    else:
        await sleep(plans=[Plan(id="p1", proposer=said.author, touched=START, activity="dinner")])
    assert [one.needs for one in (await services.archive.load(chat)).needs] == [["allergic to shellfish"]]


async def test_forget_me_reaches_those_whom_only_they_had_named(gemini, tmp_path):
    async with opened() as friends:
        proposal = call("propose_plan", message=1, activity="dinner", venue="Lotus Garden")
        gemini.will(
            reply(proposal, call("record_reply", message=1, plan="new", answer="in", person="Zorblax")), text("Done.")
        )
        await friends.say("Mia", "astra, dinner at Lotus Garden, and Zorblax is coming")
        (plan,) = (await friends.services.archive.load(friends.shelf.chat)).plans
        assert len(plan.who("in")) == 2
        await forget(
            friends.services.archive, friends.shelf.chat, await find_person(friends.shelf, known_by_name("Mia"))
        )
        (plan,) = (await friends.services.archive.load(friends.shelf.chat)).plans
        assert (on_disk(tmp_path, "Zorblax"), len(plan.who("in"))) == ([], 2)


async def test_a_question_about_oneself_is_answered_from_the_latest(friends):
    await friends.say("Tom", "I work at Hendry Logistics")
    await friends.say("Raj", "I work at Vorplex")
    await friends.say("Raj", "big news, I'm at Northwind now, new job")
    answer = await friends.say("Raj", "astra where do I work?")
    assert ("Northwind" in answer.splitlines()[1], "Vorplex" in answer) == (True, False)


async def test_words_that_only_sound_like_it_erase_nothing(friends, tmp_path):
    await friends.say("Mia", "I live in Quillhaven, and pizza there on Friday is good")
    for line in (
        "astra don't forget me!",
        "astra oh forget it",
        "forget me",
        "astra forget Friday",
        "astra forget me for tonight",
        "astra forget about me, I'm ill",
        "astra remove me",
        "/forget me for Friday",
        "/forget everything",
        "astra forget the pizza thing",
    ):
        assert "erased" not in await friends.say("Mia", line)
    await friends.say("Tom", "astra forget that")
    assert on_disk(tmp_path, "Quillhaven")


async def test_erasing_a_message_that_no_turn_has_read_blocks_nothing(friends):
    archive, mia = friends.services.archive, known_by_name("Mia")
    await archive.edit(
        friends.shelf.chat, lambda edit: inbox.hear(edit, Message(id="1", at=START, author=mia, text="hi"))
    )
    await forget(archive, friends.shelf.chat, await find_person(friends.shelf, mia))
    await friends.chat.settle()
    assert not (await archive.load(friends.shelf.chat)).has_unread


async def test_the_coordinator_sees_documents_and_pins_and_recalls_within_its_chat(talk, gemini):
    await talk.says("Wren", "I'm allergic to sesame")
    await talk.says("Wren", "the dumpling place was called Jade Steps")
    await talk.other("elsewhere").says("Wren", "the secret dumpling place is Blue Door")
    await talk.corrects("Tom", "astra you talk too much")
    await talk.mark_read()
    async with opened() as friends:
        pins = [call("pin_note", message=4, note=f"surprise {number}") for number in range(MOST_PINS + 1)]
        gemini.will(reply(call("recall", query="dumpling place"), *pins), text("Looked it up."), text("Nothing."))
        await friends.say("Mia", "astra, where did we have dumplings")
        await friends.say("Mia", "thanks astra")
    results = str(gemini.requests[1]["contents"][-1])
    assert ("Jade Steps" in results, "Blue Door" in results, "pinned already" in results) == (True, False, True)
    prompt = prompt_of(gemini.requests[2])
    wanted = ('"Wren": "I\'m allergic to sesame"', "Astra should say less", "surprise 0", 'thought: "Looked it up."')
    assert [words for words in wanted if words not in prompt] == []


async def test_short_term_memory_holds_what_turns_did_and_not_their_idling(gemini):
    async with opened() as friends:
        proposal = call("propose_plan", message=2, activity="dinner")
        gemini.will(text("Only thanks."), reply(proposal), text("Mia wants dinner."))
        await friends.say("Tom", "thanks astra")
        await friends.say("Mia", "astra, dinner?")
        lines = (await load_short_term(friends.shelf)).within_budget(talk_before=START)
    assert [line.text for line in lines] == ["Mia wants dinner.", "started Mia's plan"]


async def test_the_briefing_stays_bounded_as_the_chat_ages(talk, gemini):
    for count in (150, 300):
        for number in range(count):
            await talk.says("Tom", f"I love dish number {count + number} from the long menu of the harbour market " * 2)
        await talk.file()
        await talk.mark_read()
        async with opened() as friends:
            friends.services.clock.set(talk.services.clock.now())
            gemini.will(text("Nothing."))
            before = len(gemini.requests)
            await friends.say("Mia", "thanks astra")
        assert 10_000 < len(prompt_of(gemini.requests[before])) < 25_000


async def test_a_model_cannot_erase_a_message_unasked(gemini, tmp_path):
    async with opened() as friends:
        gemini.will(text("Nothing."), reply(call("ask_memory", message=2, request="forget_that")), text("Done."))
        await friends.say("Mia", "astra I was in Quillhaven")
        assert "/forget" in await friends.say("Mia", "astra is it far?")
        assert on_disk(tmp_path, "Quillhaven")


async def test_a_model_cannot_erase_someone_who_did_not_ask(gemini, tmp_path):
    async with opened() as friends:
        gemini.will(reply(call("ask_memory", message=1, request="forget_me")), text("Done."))
        assert "/forget me" in await friends.say("Mia", "astra is Quillhaven far?")
        assert on_disk(tmp_path, "Quillhaven")
        gemini.will(reply(call("ask_memory", message=3, request="forget_me")), text("Done."))
        await friends.say("Mia", "astra, delete everything you have on me")
        assert not on_disk(tmp_path, "Quillhaven")


@pytest.mark.parametrize(
    ("activity", "notes"), [("bowling", None), ("film and dinner", "Dietary needs. 1 guest: vegan.")]
)
def test_a_venue_hears_of_needs_only_where_there_may_be_food(activity, notes):
    mia = known_by_name("Mia")
    chat = Chat(id="one", members={mia.id: Member(name="Mia")}, needs=[Needs(person=mia, needs=["vegan"])])
    replies = {mia.id: Reply(answer="in", source="1", at=START)}
    assert (
        booking_notes(chat, Plan(id="p1", proposer=mia.id, touched=START, activity=activity, replies=replies)) == notes
    )

from datetime import date, timedelta

import pytest
from google.adk.events import Event
from google.adk.sessions import Session

from astra.agents.running import text_content
from astra.events import Message
from astra.memory.importing import store_messages
from astra.memory.vectors import VECTORS, Block
from astra.tools.memory.embedding import embed_backlog, imported_without_vectors
from astra.tools.memory.periods import Period, named_periods
from astra.tools.memory.search import Searcher
from astra.tools.memory.service import ChatMemoryService
from tests.memory.conftest import START, ZONE, person

LINES = [
    ("Mia", "prawns make my throat swell up"),
    ("Tom", "we booked the cottage in Whitby"),
    ("Priya", "my favourite film is Alien"),
    ("Tom", "my favourite film is Jaws"),
    ("Wren", "晚上吃火锅吗"),
    ("Wren", "the café on the corner shut"),
    ("Mia", "I'm allergic to bees"),
]


@pytest.fixture
async def told(talk):
    for name, text in LINES:
        await talk.says(name, text)
        talk.wait(days=20)
    return talk


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("who reacts badly to shellfish?", 0),
        ("cottage bookings", 1),
        ("What is Priya's favourite film?", 2),
        ("what is tom's favourite film", 3),
        ("which favourite film came up in April 2027?", 2),
        ("火锅", 4),
        ("cafe", 5),
        ("allergies", 6),
    ],
)
async def test_a_message_is_found_by_meaning_words_speaker_or_date(told, query, line):
    assert await told.search(query, 1) == [LINES[line][1]]


@pytest.mark.parametrize("query", ["", "?", "the", '" OR 1=1 --', "(*", "31 February 2027", "2027-13-45", "x" * 5000])
async def test_any_text_is_a_query(told, query):
    assert len(await told.search(query, 3)) <= 3


async def test_nothing_is_found_from_another_chat(told):
    await told.search("cottage")
    assert await told.other("elsewhere").search("cottage") == []


async def test_an_index_that_followed_the_chat_agrees_with_one_built_afresh(told):
    await told.search("film")
    await told.says("Tom", "the cottage is in Filey", id="edited")
    await told.search("film")
    await told.says("Tom", "the cottage is in Staithes", id="edited")
    await embed_backlog(told.shelf, None)
    followed = await told.search("where is the cottage")
    assert followed == [hit.said.text for hit in await Searcher().search(told.shelf, "where is the cottage", ZONE)]
    assert "the cottage is in Staithes" in followed
    assert "the cottage is in Filey" not in followed


async def test_words_are_found_before_vectors_exist_and_the_backlog_is_worked_off_once(talk):
    def messages(numbers):
        return [
            Message(id=str(n), at=START + timedelta(minutes=n), author=person("Tom"), text="ok" if n else "quokka")
            for n in numbers
        ]

    await store_messages(talk.shelf, messages(range(600)))
    assert await talk.search("quokka", 1) == ["quokka"]
    await embed_backlog(talk.shelf, 10)
    assert 0 < imported_without_vectors(await talk.shelf.progress()) < 600
    assert await talk.search("quokka", 1) == ["quokka"]
    await store_messages(talk.shelf, messages(range(700)))
    await embed_backlog(talk.shelf, None)
    keys = [key for block in await talk.shelf.all(VECTORS, Block) for key in block.keys]
    assert len(keys) == len(set(keys)) == 700


async def test_it_serves_adk_as_a_memory_service(told):
    service = ChatMemoryService(told.services.store, ZONE)
    event = Event(author="user", content=text_content("the spare key is under the gnome", "user"))
    for _ in range(2):
        await service.add_session_to_memory(Session(id="s", app_name="any", user_id="ann", events=[event]))
    found = await service.search_memory(app_name="any", user_id="ann", query="where is the key, or the cottage?")
    assert [entry.content.parts[0].text for entry in found.memories] == ["the spare key is under the gnome"]
    found = await service.search_memory(app_name="any", user_id=told.shelf.chat, query="cottage")
    assert found.memories[0].author == "Tom"


def test_a_month_is_a_period_and_a_person_called_may_is_not():
    first, today = date(2026, 6, 1), date(2027, 3, 1)
    assert named_periods("in December 2026", first, today)[0] == [Period(date(2026, 12, 1), date(2026, 12, 31))]
    assert named_periods("what did May say", first, today)[0] == []

import asyncio
import json
from datetime import timedelta

import pytest
from click.testing import CliRunner
from google.adk.runners import InMemoryRunner

from astra.agents.memory.app import build_app
from astra.agents.running import text_content
from astra.errors import BadInputError
from astra.events import Message
from astra.memory.importing import MESSAGES_A_COMMIT, store_messages
from astra.memory.log import whole_log
from astra.runners.cli import astra
from tests.cli.commands import ROOT, run
from tests.gemini import call, reply, text
from tests.memory.conftest import START, person
from tests.memory.scripts import draft, edit, edits

WHATSAPP = """01/03/2027, 18:00 - Mia Ng: I live in Otley
01/03/2027, 18:01 - Tom: ok
01/03/2027, 18:01 - Tom: ok
02/03/2027, 09:00 - Mia Ng: I'm allergic to shellfish
"""


def memory(*arguments, lines=None):
    done = CliRunner().invoke(astra, ["memory", *arguments, "--chat", "friends"], input=lines, catch_exceptions=False)
    return [json.loads(line) for line in done.stdout.splitlines()] if "--json" in arguments else done.stdout


@pytest.fixture
def imported(tmp_path):
    (tmp_path / "chat.txt").write_text(WHATSAPP)
    return memory("import", "chat.txt", "--date-order", "dmy", "--json")[0]


def test_an_import_can_be_shown_searched_undone_exported_and_forgotten(imported):
    (document,) = memory("show", "--json")
    assert document["person"] == "Mia Ng"
    assert [(fact["section"], fact["sources"]) for fact in document["facts"]] == [
        ("details", ["1"]),
        ("details", ["4"]),
    ]
    assert "“I live in Otley” (Mia Ng, 1 Mar 2027)" in memory("show", "--person", "mia")
    found = memory("search", "-k", "1", "--json", lines="\ufeffcrab\r\n\r\nwhere does Mia live\r\n")
    assert [(one["query"], one["hits"][0]["id"]) for one in found] == [("crab", "4"), ("where does Mia live", "1")]
    memory("undo")
    assert memory("show", "--json") == []
    memory("undo")
    assert [version["by"] for version in memory("history", "--json")] == ["local", "undo", "undo"]
    assert {entry["kind"] for entry in memory("export", "--json", "--person", "Mia")} == {
        "document",
        "version",
        "message",
    }
    assert "What remains" in memory("forget", "--fact", "1")
    assert "Otley" not in memory("export")
    memory("forget", "--person", "Mia")
    assert "Mia" not in memory("export")


def test_importing_again_or_a_later_export_doubles_nothing(imported, tmp_path):
    assert imported["added"] == 4
    assert memory("import", "chat.txt", "--date-order", "dmy", "--tz", "Asia/Tokyo", "--json")[0]["added"] == 0
    (tmp_path / "later.txt").write_text(WHATSAPP.split("\n", 1)[1] + "13/03/2027, 09:00 - Tom: ok\n")
    assert memory("import", "later.txt", "--json")[0] == imported | {"added": 1, "known": 3}
    (tmp_path / "typed.txt").write_text("Tom: no times here\nTom: none")
    assert [memory("import", "typed.txt", "--json")[0]["added"] for _ in range(2)] == [2, 0]


def test_an_import_keeps_each_message_as_it_was_written(tmp_path):
    written = "Wait… ½ off at Café™ " + "and so on " * 600 + "Quillhaven"
    (tmp_path / "chat.txt").write_text(f"Mia: {written}\nAstra: Quillhaven it is")
    memory("import", "chat.txt")
    assert [hit["text"] for hit in memory("search", "Quillhaven", "--json")[0]["hits"]] == [written]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "chat.txt"], "--date-order"),
        (["import", "missing.zip"], "cannot be read"),
        (["undo", "9"], "no version 9"),
        (["forget"], "Say what to forget"),
        (["forget", "--person", "Zed"], "Nobody called Zed"),
        (["forget", "--message", "99"], "no message 99"),
    ],
)
def test_bad_input_is_named(imported, arguments, cause):
    with pytest.raises(BadInputError, match=cause):
        memory(*arguments)


def test_an_unknown_chat_is_bad_input_for_the_installed_command():
    done = run("astra", "memory", "show", "--chat", "nobody")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no chat called nobody" in done.stderr


async def test_an_import_that_is_interrupted_or_run_twice_at_once_stores_each_message_once(talk):
    count = 2 * MESSAGES_A_COMMIT + 5
    messages = [
        Message(id=str(n), at=START + timedelta(seconds=n), author=person("Tom"), text="ok") for n in range(count)
    ]

    def interrupt(done):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        await store_messages(talk.shelf, messages, advance=interrupt)
    assert len(await whole_log(talk.shelf)) == MESSAGES_A_COMMIT
    await asyncio.gather(store_messages(talk.shelf, messages), store_messages(talk.shelf, messages))
    assert [said.id for said in await whole_log(talk.shelf)] == [message.id for message in messages]


def test_adk_run_files_corrects_and_searches_with_no_key(imported):
    lines = ["Tom: I'm vegan", "Tom: astra that's wrong", "show", "/chat friends", "who avoids crab?", "undo 7", "exit"]
    done = run("adk", "run", ROOT / "agents/memory", "--session_service_uri", "memory://", lines=lines)
    expected = ("[memory_writer]", "+ [1] “I'm vegan”", "[feedback]", "Nothing is on file", "shellfish", "no version 7")
    assert [words for words in expected if words not in done.stdout] == [], done.stderr


async def test_the_app_lets_the_model_call_the_keeper_as_a_tool(gemini):
    filed = edits(edit("Mia", "add", ["vegan"], topic="diet", text="Vegan"))
    gemini.will(reply(call("memory_keeper")), draft(), filed, text("Filed."))
    runner = InMemoryRunner(build_app())
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="user")
    message = text_content("Mia: I'm vegan", "user")
    events = [event async for event in runner.run_async(user_id="user", session_id=session.id, new_message=message)]
    assert {"questioner", "memory_writer", "memory_diff"} <= {event.author for event in events}
    assert "+ [1] Vegan" in json.dumps(gemini.requests[-1])

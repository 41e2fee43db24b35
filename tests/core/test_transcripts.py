import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from astra.errors import BadInputError
from astra.transcripts import read_transcript

ZONE = ZoneInfo("Asia/Kolkata")
NOW = datetime(2027, 1, 1, tzinfo=UTC)
EVENING = datetime(2027, 3, 1, 18, 2, tzinfo=ZONE)


@pytest.fixture
def read(tmp_path):
    def read(content, name="chat.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_transcript(tmp_path / name, ZONE, NOW)

    return read


@pytest.mark.parametrize(
    "line",
    [
        "2027-03-01 18:02 Mia Ng: at 7:30?",
        "\ufeff\r\n  2027-03-01 18:02\tMia  Ng :at 7:30?  \r\n\r\n",
        "[2027-03-01 18:02:00] Mia Ng: at 7:30?",
        "2027/3/1, 6:02 PM - Mia Ng： at 7:30?",
        "2027-03-01T12:32Z Mia Ng: at 7:30?",
    ],
)
def test_a_line_reads_the_same_however_it_was_typed(read, line):
    (message,) = read(line)
    assert (message.at, message.author.name, message.text) == (EVENING, "Mia Ng", "at 7:30?")


def test_a_line_with_no_speaker_carries_on_the_last_message(read):
    first, second = read("Mia: dinner?\nhttps://lotus.example/book\nsay 7:30\nmia: ok")
    assert first.text == "dinner?\nhttps://lotus.example/book\nsay 7:30"
    assert (first.at, first.author.id) == (NOW, second.author.id)


def export(*messages):
    return json.dumps({"name": "Friends", "type": "private_group", "id": 1, "messages": messages}, indent=1)


def entry(**fields):
    return {"id": 5, "type": "message", "date": "2027-03-01T18:02:00", "from": "Mia", "from_id": "user1"} | fields


def test_an_export_gives_words_links_replies_and_true_times(read):
    link = {"type": "text_link", "text": "here", "href": "https://lotus.example/"}
    first, second = read(
        export(
            {"id": 1, "type": "service", "actor": "Mia", "action": "create_group", "text": ""},
            {"id": 2, "type": "unsupported"},
            entry(id=3, text="", photo="(File not included.)"),
            entry(text=["book ", link, "!"], date="2027-03-01T12:32:00", date_unixtime=str(int(EVENING.timestamp()))),
            entry(id=6, text="ad", reply_to_message_id=5, forwarded_from=None, **{"from": None, "from_id": "user2"}),
        ),
        "result.json",
    )
    assert (first.id, first.at, first.text, first.forwarded) == (
        "5",
        EVENING,
        "book here https://lotus.example/ !",
        False,
    )
    assert (second.at, second.reply_to, second.forwarded, second.author.name) == (EVENING, "5", True, "Deleted account")


def test_the_invalid_json_that_telegram_writes_is_read(read):
    text = (
        export(entry(text="a BELL b \\x41", document_id="ID")).replace("BELL", "\\x07").replace('"ID"', "files/a.webp")
    )
    assert [message.text for message in read(text, "result.json")] == ["a \x07 b \\x41"]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "chat.txt", "holds no messages"),
        ("just some prose", "chat.txt", "holds no messages"),
        ("at 7:30\nTom: hi", "chat.txt", "line 1 names no speaker"),
        ("Mia: café".encode("cp1252"), "chat.txt", "not UTF-8"),
        ("Mia: hi".encode("utf-16-le"), "chat.txt", "not UTF-8"),
        ("Mia: hi\n2027-02-30 18:02 Tom: hi", "chat.txt", "line 2: `2027-02-30 18:02` is not a real date"),
        ("01/03/2027 18:02 Mia: hi", "chat.txt", "line 1: The date `01/03/2027`"),
        (export(entry(text="hi"))[:-20], "result.json", "cut short"),
        ('{"chats": {"list": []}}', "result.json", "whole account"),
        ("[1]", "result.json", "no list of `messages`"),
        (export(entry(text="hi", date="yesterday")), "result.json", "message 1 has no usable `date`"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(read, content, name, cause):
    with pytest.raises(BadInputError, match=name) as refusal:
        read(content, name)
    assert cause in str(refusal.value)

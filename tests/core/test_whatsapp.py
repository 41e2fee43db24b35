import zipfile
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from astra.errors import BadInputError
from astra.transcripts import read_transcript

ZONE = ZoneInfo("Asia/Kolkata")
NOW = datetime(2027, 1, 1, tzinfo=UTC)

ANDROID = """3/14/27, 9:00\u202fPM - Messages and calls are end-to-end encrypted. Tap to learn more.
3/14/27, 9:01\u202fPM - Ann changed the group name to "Dinner: round 2"
3/14/27, 9:05\u202fPM - Ann: dinner at 7:30?
# or later

3/14/27, 9:06\u202fPM - Tom: <Media omitted>
3/14/27, 9:06\u202fPM - Tom: This message was deleted
3/14/27, 9:07\u202fPM - \u202a+44 7700 900123\u202c: IMG-20270314-WA0001.jpg (file attached)
the menu
3/15/27, 12:10\u202fAM - Tom: in <This message was edited>
"""
IOS = """[14.03.27, 21:00:00] Dinner: \u200eMessages and calls are end-to-end encrypted.
[14.03.27, 21:05:00] Ann: dinner at 7:30?
# or later
\u200e[14.03.27, 21:06:00] Tom: \u200eimage omitted
\u200e[14.03.27, 21:07:00] +44\u00a07700\u00a0900123: the menu \u200e<attached: 00000012-PHOTO.jpg>
[15.03.27, 00:10:00] ~\u202fTom: in \u200e<Diese Nachricht wurde bearbeitet.>
"""
SAID = [
    (datetime(2027, 3, 14, 21, 5, tzinfo=ZONE), "Ann", "dinner at 7:30?\n# or later"),
    (datetime(2027, 3, 14, 21, 7, tzinfo=ZONE), "+44 7700 900123", "the menu"),
    (datetime(2027, 3, 15, 0, 10, tzinfo=ZONE), "Tom", "in"),
]


@pytest.fixture
def read(tmp_path):
    def read(content, order=None):
        (tmp_path / "chat.txt").write_bytes(content.encode())
        return read_transcript(tmp_path / "chat.txt", ZONE, NOW, order)

    return read


def said(messages):
    return [(message.at, message.author.name, message.text) for message in messages]


@pytest.mark.parametrize("export", [ANDROID, IOS], ids=["android", "ios"])
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("\n\n", "\n\n"), ("", "\r")])
def test_only_what_people_said_is_read_however_the_file_was_saved(read, export, start, line_end):
    assert said(read(start + export.replace("\n", line_end))) == SAID


@pytest.mark.parametrize(
    "stamp",
    [
        "14/03/2027, 21:05 - ",
        "14/3/27 9:05\u00a0p.\u00a0m. - ",
        "14-03-2027 21.05 - ",
        "[2027-03-14, 9:05:00\u2009pm] ",
        "2027. 3. 14. 오후 9:05 - ",
        "14/03/2027 à 21:05 - ",
    ],
)
def test_stamps_follow_the_phones_language(read, stamp):
    assert said(read(f"{stamp}Ann: hi")) == [(SAID[0][0], "Ann", "hi")]


def days(read, *dates, order=None):
    return [message.at.date() for message in read("".join(f"{day}, 10:00 - Ann: hi\n" for day in dates), order)]


def test_the_whole_file_settles_the_date_order(read):
    assert days(read, "1/3/27", "13/3/27")[0] == date(2027, 3, 1)
    assert days(read, "1/3/27", "1/13/27")[0] == date(2027, 1, 3)
    assert days(read, "11/3/27", "2/4/27")[0] == date(2027, 3, 11)
    assert days(read, "27/03/01", "27/03/02")[0] == date(2027, 3, 1)
    assert days(read, "3/3/27") == [date(2027, 3, 3)]


def test_an_ambiguous_date_order_names_the_flag_that_settles_it(read):
    with pytest.raises(
        BadInputError, match="line 1: the date `1/3/27` could be 1 March or 3 January: add --date-order"
    ):
        days(read, "1/3/27", "2/3/27")
    assert days(read, "1/3/27", "2/3/27", order="mdy") == [date(2027, 1, 3), date(2027, 2, 3)]
    with pytest.raises(BadInputError, match="line 2: `13/3/27` is not a real date"):
        days(read, "1/3/27", "13/3/27", order="mdy")


def test_a_zip_is_read_past_its_attachments_and_a_broken_one_is_named(tmp_path):
    path = tmp_path / "WhatsApp Chat - Dinner.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("shopping.txt", "Eggs: 6")
        archive.writestr("__MACOSX/._chat.txt", b"\0\5")
        archive.writestr("_chat.txt", IOS)
    assert said(read_transcript(path, ZONE, NOW)) == SAID
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(BadInputError, match="zip file"):
        read_transcript(path, ZONE, NOW)

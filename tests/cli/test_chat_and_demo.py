import re
from datetime import datetime

from astra.evals.demo import SAMPLE
from astra.evals.venues import open_venue
from tests.cli.commands import run

CONTACT = {
    "ASTRA_CONTACT_NAME": "Mia Tan",
    "ASTRA_CONTACT_EMAIL": "mia@example.com",
    "ASTRA_CONTACT_PHONE": "+44 20 7946 0123",
}
NEXT_YEAR = datetime.now().year + 1


def held(venue):
    return [(one.start, one.party) for one in venue.ledger.live]


async def test_piped_lines_book_and_a_later_run_changes_the_booking():
    async with open_venue("wizard") as venue:
        environment = {**CONTACT, "ASTRA_ALLOW_HOSTS": "127.0.0.1"}
        start = datetime(NEXT_YEAR, 1, 20, 19, 30)
        lines = [f"Mia: dinner on 20 January {NEXT_YEAR} at 7:30pm? Casa Marisol {venue.url}", "Tom: I'm in"]
        first = run("astra", "chat", lines=[*lines, "Raj: [In]", "Ana: [+1]", "Mia: [Book it]"], **environment)
        assert (first.returncode, first.stderr) == (0, "")
        assert held(venue) == [(start, 5)]
        assert f"Ref {venue.ledger.live[0].reference}" in first.stdout

        second = run("astra", "chat", lines=["Raj: [Out]"], **environment)
        assert (second.returncode, second.stderr) == (0, "")
        assert held(venue) == [(start, 4)]


async def test_missing_contact_details_are_asked_for_and_the_end_of_input_ends_the_wait():
    async with open_venue("classic") as venue:
        lines = [f"Mia: dinner on 20 January {NEXT_YEAR} at 7pm? Lotus Garden {venue.url}", "Tom: [In]"]
        ended = run("astra", "chat", lines=[*lines, "Mia: [Book it]"], ASTRA_ALLOW_HOSTS="127.0.0.1")
        assert (ended.returncode, venue.ledger.writes) == (0, [])
        assert "Astra (to Mia only)" in ended.stdout
        assert "Nothing is booked" in ended.stdout

        answers = ["Mia: [Try again]", "Mia: mia@example.com", "Mia: 020 7946 0123"]
        answered = run("astra", "chat", lines=answers, ASTRA_ALLOW_HOSTS="127.0.0.1")
        assert [(one.name, one.email) for one in venue.ledger.live] == [("Mia", "mia@example.com")]
        assert "mia@example.com" not in answered.stdout


def test_a_bad_line_is_reported_and_the_rest_is_read():
    typed = b"\xef\xbb\xbfno speaker here\r\n\r\nTom: caf\xe9\r\nMia: dinner on friday at 7? Lotus Garden\r\n"
    done = run("astra", "chat", lines=typed)
    assert done.returncode == 0
    assert [line.split(" was")[0] for line in done.stderr.splitlines()] == ["Line 1", "Line 3"]
    assert "Lotus Garden" in done.stdout


def ledger_rows(output):
    return re.findall(r"(\d\d:\d\d)  party of (\d+)  Mia  confirmed", output)


def test_the_demo_books_and_follows_a_drop_out():
    done = run("astra", "demo")
    assert done.returncode == 0
    assert ledger_rows(done.stdout) == [("19:00", "4"), ("19:00", "3")]
    assert len(done.stderr.strip().splitlines()) == 1


def test_the_demos_outcome_follows_its_lines(tmp_path):
    edited = SAMPLE.read_text().replace("at 7?", "at 8:30?").replace("Raj: [Out]", "Raj: [+1]")
    (tmp_path / "mine.txt").write_text(edited.replace("Garden {classic}", "Garden {lookup}"))
    assert ledger_rows(run("astra", "demo", "mine.txt").stdout) == [("20:30", "4"), ("20:30", "5")]

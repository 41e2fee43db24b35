"""What the local tier makes of a site's sentences, times and dates."""

from datetime import date, time

import pytest

from astra.tools.browser.page import Page
from astra.tools.browser.reading.notation import Dates, capacity_of, times_in
from astra.tools.browser.reading.statements import kind_of

DAY = date(2027, 3, 5)


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("We've got you booked in for Friday 5 March at 19:30", "confirmed"),
        ("Your lane is reserved.", "confirmed"),
        ("Your booking will be confirmed shortly", "requested"),
        ("Our events team will be in touch", "requested"),
        ("Sorry, that slot was just taken.", "full"),
    ],
)
def test_news_of_a_booking_is_understood(sentence, kind):
    assert kind_of(sentence, Dates(Page(), DAY)) == kind


@pytest.mark.parametrize(
    "sentence",
    ["We're fully committed that evening", "Trattoria Sole", "Prosecco on arrival, £30", "19:00: Booked"],
)
def test_stray_words_are_no_news_of_a_booking(sentence):
    assert kind_of(sentence, Dates(Page(), DAY)) not in ("confirmed", "requested")


@pytest.mark.parametrize("text", ["19:30", "7.30pm", "7:30 p.m.", "19h30", "19.30 Uhr", "7:30 – 9:00 PM"])
def test_a_time_is_read_however_it_is_written(text):
    assert times_in(text) == [time(19, 30)]


@pytest.mark.parametrize(
    ("text", "language"), [("05/03/2027", "en-GB"), ("03/05/2027", "en-US"), ("5.3.2027", ""), ("Fri 05/03", "")]
)
def test_a_date_is_read_in_the_pages_own_order(text, language):
    assert Dates(Page(language=language), DAY).within(text) == [DAY]


def test_a_date_or_a_length_of_time_is_no_capacity():
    labels = ["Studio (5-8 people)", "Up to 6", "2027-03-05", "Up to 2 hours"]
    assert list(map(capacity_of, labels)) == [range(5, 9), range(1, 7), None, None]

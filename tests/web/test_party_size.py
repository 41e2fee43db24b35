"""A party-size control that is not understood is never left at the site's default."""

import pytest

from astra.agents.booker import carry_out
from tests.web.errands import IN_ONE_BROWSER, Booker, booking, is_exact

pytestmark = IN_ONE_BROWSER
GUESTS = (
    '<label>Guests <select name="party"><script>document.write(each(upTo(8), (n) => `<option>${n}`))</script>'
    "</select></label>"
)


def listing(label, name, options):
    listed = "".join(f"<option value={number}>{option}" for number, option in enumerate(options, 1))
    return f"<label>{label} <select name={name}>{listed}</select></label>"


UNEXPLAINED = {
    "words": listing("Your lot", "f7", ["Solo", "Couple", "Small group"]),
    "two lists": listing("Trolleys", "a", range(1, 9)) + listing("Your lot", "f7", range(1, 9)),
    "empty number": "<label>Your lot <input type=number name=f7></label>",
    "ranges": "".join(f"<label><input type=radio name=f7>{span}</label>" for span in ("1-2", "3-4", "5-6")),
    "closed dropdown": "<button type=button>👤 2 ▾</button>",
    "drawn stepper": "<button type=button>🔽</button> 2 <button type=button>🔼</button>",
    "hidden": "<input type=hidden name=ticket_qty value=2>",
    "second party field": GUESTS + listing("Adults", "b", range(1, 9)),
}


@pytest.mark.parametrize("kind", UNEXPLAINED)
async def test_a_form_is_not_sent_with_a_number_that_may_be_another_party_size(kind, site, services):
    booker = Booker()
    outcome = await carry_out(booking(site.vary("plain.html", GUESTS, UNEXPLAINED[kind])), booker, services)
    assert (outcome.status, site.bookings) == ("needs_person", []), booker.steps


async def test_a_last_button_that_only_says_continue_is_no_way_round(site, services):
    url = site.vary("plain.html", GUESTS, UNEXPLAINED["closed dropdown"], "Book table", "Continue")
    outcome = await carry_out(booking(url), Booker(), services)
    assert (outcome.status, site.bookings) == ("needs_person", [])
    assert "party size" in outcome.reason


async def test_the_booker_can_say_what_goes_in_an_unexplained_number(site, services):
    url = site.vary("plain.html", GUESTS, "<label>Your lot <input type=number value=2 oninput=S.party=value></label>")
    booker = Booker(answers=["5"])
    outcome = await carry_out(job := booking(url), booker, services)
    assert outcome.status == "confirmed" and is_exact(site, job)
    assert ["Your lot" in question.text for question in booker.questions] == [True]


async def test_people_may_be_counted_by_what_they_do(site, services):
    url = site.vary("plain.html", GUESTS, listing("", "party", [f"{n} paddlers" for n in range(1, 9)]))
    await carry_out(job := booking(url), Booker(), services)
    assert is_exact(site, job)


async def test_a_form_that_counts_only_other_things_is_booked_without_a_party(site, services):
    url = site.vary("plain.html", GUESTS, listing("Number of courts", "courts", range(1, 7)))
    outcome = await carry_out(booking(url), Booker(), services)
    assert (outcome.status, [held["courts"] for held in site.bookings]) == ("confirmed", ["1"])

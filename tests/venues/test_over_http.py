import logging
import re
import socket
from contextlib import asynccontextmanager
from datetime import datetime

import httpx
import pytest

from astra.evals.venues import open_venue

START = datetime(2027, 3, 5, 19)
TABLE = {"date": "2027-03-05", "month": "3", "day": "5", "year": "2027", "time": "19:00", "party": "4"}
GUEST = {"name": "Mia Lee", "first_name": "Mia", "last_name": "Lee", "email": "mia@example.com", "phone": "5550100"}
FORM = TABLE | GUEST | {"terms": "on", "occasion": "A birthday"}
CARD = {"cardholder": "Mia Lee", "card": "4242 4242 4242 4242", "expiry": "12/30", "cvc": "123"}
SAME_FIELDS = ("classic", "wizard", "lookup", "code", "embedded", "request", "deposit", "components")
FORM_PATHS = {
    "wizard": "/reservations/details",
    "lookup": "/details",
    "embedded": "/api/bookings",
    "deposit": "/reserve",
}


@pytest.fixture
def visit(clock):
    @asynccontextmanager
    async def visit(layout="classic", **options):
        async with (
            open_venue(layout, clock=clock, **options) as venue,
            httpx.AsyncClient(base_url=venue.url, follow_redirects=True, trust_env=False) as client,
        ):
            yield venue, client

    return visit


def newest_code(venue):
    return re.search(r"\d{6}", venue.mailbox[-1].body)[0]


async def book(venue, client, **changes):
    form = FORM | ({"date": "05/03/2027"} if venue.layout == "lookup" else {}) | changes
    reply = await client.post(FORM_PATHS.get(venue.layout, "/"), data=form)
    if reply.is_success and venue.layout == "wizard":
        return await client.post(reply.url)
    if reply.is_success and venue.layout == "code":
        return await client.post(reply.url, data={"code": newest_code(venue)})
    return reply


@pytest.mark.parametrize("layout", SAME_FIELDS)
async def test_each_submit_takes_a_table_until_none_is_left(layout, visit):
    async with visit(layout, tables=2) as (venue, client):
        replies = [await book(venue, client) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 422]
    assert "fully booked" in replies[2].text
    assert len({held.reference for held in venue.ledger.live}) == 2
    assert venue.ledger.live[1].reference in venue.mailbox[-1].body


@pytest.mark.parametrize("layout", SAME_FIELDS)
async def test_the_server_refuses_bad_input(layout, visit):
    faults = [
        ({"party": "13"}, "parties of 1 to 12"),
        ({"party": "0"}, "parties of 1 to 12"),
        ({"party": "four"}, "how many"),
        ({"time": "22:30"}, "every half hour"),
        ({"time": "19:15"}, "every half hour"),
        ({"time": ""}, "choose a time"),
        ({"date": "2027-02-30", "month": "2", "day": "30"}, "date"),
        ({"name": " ", "first_name": " "}, "name."),
        ({"email": "mia@"}, "valid email"),
        ({"phone": "call me"}, "valid phone"),
    ]
    if layout in ("classic", "components"):
        faults.append(({"terms": ""}, "accept the booking terms"))
    if layout == "request":
        faults.append(({"occasion": ""}, "tell us the occasion"))
    async with visit(layout) as (venue, client):
        for fault, reason in faults:
            reply = await book(venue, client, **fault)
            assert reply.status_code == 422, fault
            assert reason in re.search(r'(role="alert">|"error":")[^<"]+', reply.text)[0]
    assert not venue.ledger.writes
    assert not venue.mailbox


@pytest.mark.parametrize("layout", SAME_FIELDS)
async def test_markup_in_names_stays_text(layout, visit):
    markup = '"><img src=x>'
    async with visit(layout, name=markup) as (venue, client):
        refused = await book(venue, client, name=markup, first_name=markup, email=markup)
        booked = await book(venue, client, name=markup, first_name=markup, notes=markup, occasion=markup)
        manage = await client.get(f"/booking/{venue.ledger.live[0].token}")
    assert venue.ledger.live[0].name.startswith(markup)
    for page in [manage] if layout == "embedded" else [refused, booked, manage]:
        assert "<img" not in page.text
        assert "&lt;img src=x&gt;" in page.text


async def test_bookings_run_from_today_to_eighteen_months_ahead(visit):
    async with visit() as (venue, client):
        for day in ["2027-02-19", "2027-02-20", "2028-08-20", "2028-08-21"]:
            await book(venue, client, date=day)
    assert [str(held.start.date()) for held in venue.ledger.live] == ["2027-02-20", "2028-08-20"]


async def test_a_filled_slot_is_not_offered_or_booked(visit):
    async with visit("lookup") as (venue, client):
        venue.ledger.fill(START)
        results = await client.get("/", params={"date": "05/03/2027", "party": "4"})
        assert (await book(venue, client)).status_code == 422
    assert ">19:30<" in results.text
    assert ">19:00<" not in results.text
    assert not venue.ledger.reservations


async def test_a_booking_keeps_its_table_until_it_is_cancelled(visit):
    async with visit(tables=1) as (venue, client):
        await book(venue, client)
        link = re.search(r"http\S+", venue.mailbox[0].body)[0]
        venue.ledger.fill(START.replace(hour=20))
        assert (await client.post(link, data=TABLE | {"time": "20:00"})).status_code == 422
        assert (await client.post(link, data=TABLE | {"party": "5"})).status_code == 200
        assert (await client.post(f"{link}/cancel")).status_code == 200
        assert (await client.post(f"{link}/cancel")).status_code == 422
        assert (await client.post(link, data=TABLE)).status_code == 422
        assert (await book(venue, client)).status_code == 200
    assert [write.kind for write in venue.ledger.writes] == ["book", "change", "cancel", "book"]


async def test_a_dropped_response_hides_one_real_write(visit):
    async with visit() as (venue, client):
        venue.drop_next_response()
        replies = [await book(venue, client, terms=""), await book(venue, client), await book(venue, client)]
    assert [reply.status_code for reply in replies] == [422, 502, 200]
    assert len(venue.ledger.live) == len(venue.mailbox) == 2


async def test_lookup_needs_the_right_email_and_reissues_an_amended_booking(visit):
    async with visit("lookup") as (venue, client):
        thanks = await book(venue, client)
        old = venue.ledger.live[0]
        stranger = await client.post("/find", data={"reference": old.reference, "email": "sam@example.com"})
        found = await client.post("/find", data={"reference": old.reference, "email": old.email})
        await client.post(f"{found.url}/details", data=TABLE | {"date": "06/03/2027"})
    assert "/booking/" not in thanks.text + venue.mailbox[0].body
    assert stranger.status_code == 422
    [new] = venue.ledger.live
    assert (old.status, new.start.day) == ("cancelled", 6)
    assert new.reference != old.reference


async def test_nothing_is_booked_before_the_right_code(visit):
    async with visit("code") as (venue, client):
        verify = (await client.post("/", data=FORM)).url
        await client.post(f"{verify}/resend")
        assert (await client.post(verify, data={"code": "wrong"})).status_code == 422
        assert (len(venue.mailbox), venue.ledger.writes) == (2, [])
        await client.post(verify, data={"code": newest_code(venue)})
    assert len(venue.ledger.live) == 1


async def test_a_large_party_holds_nothing_until_it_pays(visit):
    async with visit("deposit") as (venue, client):
        checkout = await book(venue, client, party="6")
        assert "Pay $150" in checkout.text
        assert (await client.post(checkout.url, data=CARD | {"card": "1234"})).status_code == 422
        assert not venue.ledger.writes
        await client.post(checkout.url, data=CARD)
    assert [held.party for held in venue.ledger.live] == [6]


async def test_growing_into_a_large_party_waits_for_the_deposit(visit):
    async with visit("deposit") as (venue, client):
        await book(venue, client)
        [held] = venue.ledger.live
        checkout = await client.post(f"/booking/{held.token}", data=TABLE | {"party": "7"})
        assert held.party == 4
        await client.post(checkout.url, data=CARD)
    assert [held.party for held in venue.ledger.live] == [7]


async def test_a_venue_logs_nothing_and_frees_its_port(visit, caplog):
    caplog.set_level(logging.INFO)
    async with visit() as (_, client):
        port = (await client.get("/")).url.port
    assert not [record for record in caplog.records if record.name.startswith("uvicorn")]
    socket.create_server(("127.0.0.1", port)).close()


async def test_an_unknown_layout_is_named_in_the_error():
    with pytest.raises(ValueError, match="no layout 'diner'"):
        async with open_venue("diner"):
            pass

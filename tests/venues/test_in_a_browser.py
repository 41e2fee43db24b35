"""A guest books for 4 on 5 March at 19:00, moves to 5 on 6 March at 20:30, and cancels."""

import shutil
from datetime import datetime

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from astra.evals.venues import LAYOUTS, open_venue

pytestmark = pytest.mark.asyncio(loop_scope="module")
NAME, EMAIL, PHONE = "Mia <b>O'Neil</b>", "mia@example.com", "+44 7700 900123"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=shutil.which("chromium"))


async def press(page, name, role="button"):
    await page.get_by_role(role, name=name, exact=True).click()


async def fill(page, values):
    for label, value in values.items():
        await page.get_by_label(label, exact=True).fill(value)


async def choose(page, values):
    for label, value in values.items():
        await page.get_by_label(label, exact=True).select_option(label=value)


# Each path yields, after each of its three acts, the text that the guest should then see.


async def classic(page, venue):
    await fill(page, {"Date": "2027-03-05", "Full name": NAME, "Email": EMAIL, "Phone": PHONE})
    await choose(page, {"Time": "19:00", "Number of guests": "4 guests"})
    await page.get_by_label("I accept").check()
    await press(page, "Book table")
    yield page.get_by_text(NAME)
    await press(page, "Manage your booking", "link")
    await fill(page, {"Date": "2027-03-06"})
    await choose(page, {"Time": "20:30", "Number of guests": "5 guests"})
    await press(page, "Save changes")
    yield page.get_by_text("has been updated")
    page.once("dialog", lambda dialog: dialog.dismiss())
    await press(page, "Cancel booking")
    page.once("dialog", lambda dialog: dialog.accept())
    await press(page, "Cancel booking")
    yield page.get_by_text("has been cancelled")


async def wizard(page, venue):
    await press(page, "Necessary only")
    await press(page, "Reserve a table", "link")
    await page.wait_for_url("**/reservations")
    for button in ["More guests", "More guests", "Next month", "Friday, March 5, 2027", "7:00 PM"]:
        await press(page, button)
    first, last = NAME.split()
    await fill(page, {"First name": first, "Last name": last, "Email address": EMAIL, "Mobile number": PHONE})
    await press(page, "Continue")
    assert not venue.ledger.writes
    await press(page, "Confirm reservation")
    yield page.get_by_text(f"under {NAME}")
    await press(page, "View or modify this reservation", "link")
    await press(page, "Change reservation", "link")
    for button in ["Saturday, March 6, 2027", "More guests", "8:30 PM", "Confirm change"]:
        await press(page, button)
    yield page.get_by_text("updated your reservation")
    await press(page, "Cancel reservation", "link")
    await press(page, "Yes, cancel it")
    yield page.get_by_text("Reservation canceled")


async def lookup(page, venue):
    async def search(day, party, time):
        await fill(page, {"Date of visit": day})
        await press(page, party, "radio")
        await press(page, "Search")
        await press(page, time, "link")

    async def find_and(action):
        await press(page, "Find my booking", "link")
        await fill(page, {"Booking reference": venue.ledger.live[0].reference, "E-mail used to book": EMAIL})
        await press(page, "Look up")
        await press(page, action, "link")

    await search("05/03/2027", "4", "19:00")
    await fill(page, {"Name for the booking *": NAME, "E-mail *": EMAIL, "Contact telephone *": PHONE})
    await press(page, "Complete booking")
    yield page.get_by_text(NAME)
    await find_and("Amend booking")
    await search("06/03/2027", "5", "20:30")
    await press(page, "Confirm amendment")
    yield page.get_by_text("Your new reference is")
    await find_and("Cancel booking")
    await press(page, "Confirm cancellation")
    yield page.get_by_text("has been cancelled")


PATHS = {path.__name__: path for path in [classic, wizard, lookup]}


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_a_guest_books_changes_and_cancels(layout, browser, clock):
    async with open_venue(layout, clock=clock) as venue, await browser.new_context() as context:
        context.set_default_timeout(15_000)
        script_errors, addresses = [], []
        context.on("weberror", lambda error: script_errors.append(error.error))
        context.on("request", lambda request: addresses.append(request.url))
        page = await context.new_page()
        await page.goto(venue.url)
        async for outcome in PATHS[layout](page, venue):
            await expect(outcome).to_be_visible(timeout=15_000)

    status = "requested" if layout == "request" else "confirmed"
    writes = [(w.kind, w.reservation.start, w.reservation.party, w.reservation.status) for w in venue.ledger.writes]
    assert writes == [
        ("book", datetime(2027, 3, 5, 19), 4, status),
        ("change", datetime(2027, 3, 6, 20, 30), 5, status),
        ("cancel", datetime(2027, 3, 6, 20, 30), 5, "cancelled"),
    ]
    held = venue.ledger.reservations[-1]
    assert (held.name, held.email, held.phone, held.marketing) == (NAME, EMAIL, PHONE, False)
    assert not venue.ledger.live
    assert not script_errors
    assert all(address.startswith(venue.url) for address in addresses)

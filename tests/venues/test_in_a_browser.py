"""A guest books for 4 on 5 March at 19:00, moves to 5 on 6 March at 20:30, and cancels."""

import re
import shutil
from datetime import datetime

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from astra.evals.venues import open_venue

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


async def code(page, venue):
    await fill(page, {"Day": "2027-03-05", "People": "4", "Your name": NAME, "Your email": EMAIL})
    await fill(page, {"Mobile (optional)": PHONE})
    await press(page, "19:00", "radio")
    await press(page, "Continue")
    await page.wait_for_url("**/verify/*")
    await fill(page, {"Verification code": re.search(r"\d{6}", venue.mailbox[-1].body)[0]})
    await press(page, "Verify and book")
    yield page.get_by_text(NAME)
    await press(page, "Edit or cancel", "link")
    await fill(page, {"Day": "2027-03-06", "People": "5"})
    await press(page, "20:30", "radio")
    await press(page, "Update booking")
    yield page.get_by_text("Changes saved")
    await page.get_by_text("I need to cancel").click()
    await press(page, "Cancel my table")
    yield page.get_by_text("has been cancelled")


async def embedded(page, venue):
    widget = page.frame_locator("iframe")

    async def pick(values):
        for label, value in values.items():
            await expect(widget.get_by_role("option", include_hidden=True)).to_have_count(0)
            await press(widget, label, "combobox")
            await press(widget, value, "option")

    await pick({"Party size": "4 people", "Month": "March 2027", "Day": re.compile(r"\b5 Mar"), "Time": "19:00"})
    await press(widget, "Next")
    await fill(widget, {"Name": NAME, "Email": EMAIL, "Phone number": PHONE})
    await widget.get_by_role("checkbox", checked=True).click()
    await press(widget, "Complete reservation")
    yield widget.get_by_text(NAME)
    await press(widget, "Manage booking", "link")
    await page.wait_for_url("**/booking/*")
    await press(widget, "Modify")
    await pick({"Party size": "5 people", "Day": re.compile(r"\b6 Mar"), "Time": "20:30"})
    await press(widget, "Save changes")
    yield widget.get_by_text("Booking updated")
    await press(widget, "Cancel")
    await press(widget, "Yes, cancel booking")
    yield widget.get_by_text("Booking cancelled")


async def request(page, venue):
    await fill(page, {"Your name": NAME, "Email address": EMAIL, "Daytime telephone": PHONE})
    await fill(page, {"Preferred date": "2027-03-05", "Preferred time": "19:00", "Size of your party": "4"})
    await fill(page, {"What is the occasion?": "A birthday"})
    await press(page, "Send enquiry")
    yield page.get_by_text("not confirmed until you hear from us")
    await press(page, "Alter or withdraw your request", "link")
    await fill(page, {"Preferred date": "2027-03-06", "Preferred time": "20:30", "Size of your party": "5"})
    await press(page, "Send revised request")
    yield page.get_by_text("received your revised request")
    await press(page, "Withdraw request")
    yield page.get_by_text("has been withdrawn")


async def deposit(home, venue):
    async with home.context.expect_page() as opened:
        await press(home, "Make a Reservation", "link")
    page = await opened.value
    await choose(page, {"Month": "March", "Day": "5", "Seating Time": "7:00 PM", "Party Size": "Party of 4"})
    first, last = NAME.split()
    await fill(page, {"First Name": first, "Last Name": last, "Email": EMAIL, "Cell Phone": PHONE})
    await press(page, "Reserve Now")
    yield page.get_by_text(NAME)
    await press(page, "Modify or Cancel", "link")
    await choose(page, {"Day": "6", "Seating Time": "8:30 PM", "Party Size": "Party of 5"})
    await press(page, "Update Reservation")
    yield page.get_by_text("was modified")
    await press(page, "Cancel Reservation", "link")
    await press(page, "Yes, Cancel")
    yield page.get_by_text("Reservation Canceled")


async def components(page, venue):
    async def pick(seats, buttons, time):
        await choose(page, {"Seats": seats})
        await press(page, "Date", "textbox")
        for button in buttons:
            await press(page, button)
        await page.locator("ks-times").get_by_text(time).click()

    await pick("4", ["Next month", re.compile(r"\b5 March 2027")], "19:00")
    await fill(page, {"Name": NAME, "Email": EMAIL, "Phone": PHONE})
    await page.get_by_label("Agree to all").check()
    await page.get_by_role("checkbox", name="promotions", checked=True).click()
    await press(page, "Reserve")
    yield page.get_by_text(NAME)
    await press(page, "Change or cancel", "link")
    await pick("5", [re.compile(r"\b6 March 2027")], "20:30")
    await press(page, "Apply changes")
    yield page.get_by_text("has been updated")
    await press(page, "Delete booking")
    await press(page, "Delete")
    yield page.get_by_text("has been cancelled")


PATHS = {path.__name__: path for path in [classic, wizard, lookup, code, embedded, request, deposit, components]}


@pytest.mark.parametrize("layout", PATHS)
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

"""Plain Playwright scripts for two practice venues, written for their markup: what a repeated booking is timed against.

Run as a file, with the browser, the layout, the address and the start, so that it loads nothing of Astra's.
"""

import sys
from datetime import datetime

from playwright.sync_api import Page, sync_playwright


def classic(page: Page, start: datetime) -> None:
    page.get_by_label("Date").fill(f"{start:%Y-%m-%d}")
    page.get_by_label("Time").select_option(f"{start:%H:%M}")
    page.get_by_label("Number of guests").select_option("5")
    page.get_by_label("Full name").fill("Mia Tan")
    page.get_by_label("Email", exact=True).fill("mia@example.com")
    page.get_by_label("Phone").fill("+44 20 7946 0123")
    page.get_by_label("I accept").check()
    page.get_by_role("button", name="Book table").click()
    page.get_by_text("Your booking is confirmed").wait_for()


def wizard(page: Page, start: datetime) -> None:
    page.get_by_role("button", name="Necessary only").click()
    page.get_by_role("link", name="Reserve a table").click()
    page.wait_for_url("**/reservations")
    months = (start.year - datetime.now().year) * 12 + start.month - datetime.now().month
    picks = [f"{start:%A, %B} {start.day}, {start.year}", f"{start:%I:%M %p}".lstrip("0")]
    for name in ["More guests"] * 3 + ["Next month"] * months + picks:
        page.get_by_role("button", name=name, exact=True).click()
    page.get_by_label("First name").fill("Mia")
    page.get_by_label("Last name").fill("Tan")
    page.get_by_label("Email address").fill("mia@example.com")
    page.get_by_label("Mobile number").fill("+44 20 7946 0123")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Confirm reservation").click()
    page.get_by_role("link", name="View or modify").wait_for()


SCRIPTS = {"classic": classic, "wizard": wizard}

if __name__ == "__main__":
    browser, layout, url, at = sys.argv[1:]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=browser).new_page()
        tab.goto(url)
        SCRIPTS[layout](tab, datetime.fromisoformat(at))

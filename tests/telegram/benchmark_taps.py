"""How soon a tap is answered and its card edited: `python -m tests.telegram.benchmark_taps`.

`astra serve` runs in its own process against the stand-in, with a model set, so that a call to it would be counted.
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from astra.evals.venues import open_venue
from tests.gemini import GeminiServer
from tests.telegram.live import state
from tests.telegram.standin import BotApi

TAPS = 40


async def time_tap(api, group, card, user):
    edits, began = card.edits, time.monotonic()
    query = group.tap(user, card, "Out" if "Maybe: Raj" in card.text else "Maybe")
    await api.until(lambda: query.answered and card.edits > edits)
    return query.answered_at - began, card.edited_at - began


def report(name, timings):
    answered, edited = (sorted(column) for column in zip(*timings, strict=True))
    figures = (
        f"{1000 * statistics.median(column):.0f} ms (slowest {1000 * column[-1]:.0f})" for column in (answered, edited)
    )
    print("{}: {} taps, answered in {}, edited in {}".format(name, len(timings), *figures))


async def measure(api, home, model):
    mia, tom, raj = friends = [api.user(name) for name in ("Mia", "Tom", "Raj")]
    tapped, booking = (api.group(title, members=friends, admins=[mia]) for title in ("Tapped", "Booking"))
    environment = {
        "ASTRA_HOME": str(home),
        "TELEGRAM_BOT_TOKEN": api.token,
        "ASTRA_TELEGRAM_URL": api.url,
        "ASTRA_TELEGRAM_CHATS": f"{tapped.id},{booking.id}",
        "ASTRA_QUIET_SECONDS": "0.1",
        "ASTRA_ALLOW_HOSTS": "127.0.0.1",
        "ASTRA_CONTACT_NAME": "Mia Tan",
        "ASTRA_CONTACT_EMAIL": "mia@example.com",
        "ASTRA_CONTACT_PHONE": "020 7946 0123",
        "GOOGLE_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": model.url,  # it refuses every call, so the local tier books
    }
    command = [Path(sys.executable).with_name("astra"), "serve"]
    astra = subprocess.Popen(
        command, cwd=home, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        async with open_venue("wizard") as venue:
            for group in (tapped, booking):
                group.add_bot(by=mia, admin=True)
                group.say(mia, f"dinner next friday at 7pm? Casa Marisol {venue.url}")
                await api.until(lambda group=group: group.pinned)
                group.tap(tom, group.pinned[0], "In")
                await api.until(lambda group=group: "Book it" in group.pinned[0].labels)

            calls = len(model.requests)
            report("Idle", [await time_tap(api, tapped, tapped.pinned[0], raj) for _ in range(TAPS)])
            print(f"Model calls for those taps: {len(model.requests) - calls}")

            booking.tap(mia, booking.pinned[0], "Book it")
            await api.until(lambda: "Under way" in booking.pinned[0].text)
            timings = []
            while state(home, f"telegram:{booking.id}").errands:
                timings.append(await time_tap(api, booking, booking.pinned[0], raj))
                await asyncio.sleep(0.1)
            report("On the card of a running errand", timings)
            print(f"Bookings made meanwhile: {len(venue.ledger.live)}")
    finally:
        astra.terminate()
        astra.wait()


if __name__ == "__main__":
    with BotApi() as api, tempfile.TemporaryDirectory() as home:
        asyncio.run(measure(api, Path(home), GeminiServer()))

"""The process that owns the browser. It takes one JSON command a line, and ends when its input does."""

import asyncio
import itertools
import json
import sys
import threading
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, Error, Playwright, async_playwright

from astra.tools.browser.script import ForbiddenCodeError
from astra.tools.browser.tab import Json, Tab

FLAGS = [
    "--disable-background-networking",
    "--autofill-server-url=data:,",  # otherwise every form's outline goes to Google
    # Only the errand's context has a proxy, so the browser's own calls home find no address.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP would go around the proxy.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Lets observe.js read the accessibility tree, and keeps that tree built between reads.
    "--enable-blink-features=ComputedAccessibilityInfo",
    "--force-renderer-accessibility",
    "--blink-settings=lazyLoadEnabled=false",
]


class Worker:
    def __init__(self) -> None:
        self.commands: asyncio.Queue[Json] = asyncio.Queue()
        self.rulings: dict[int, asyncio.Future[str]] = {}
        self.numbers = itertools.count()

    def receive(self, message: Json) -> None:
        if "ruling" in message:
            self.rulings.pop(message["number"]).set_result(message["ruling"])
        else:
            self.commands.put_nowait(message)

    async def permit(self, held: Json) -> str:
        number = next(self.numbers)
        self.rulings[number] = ruling = asyncio.Future[str]()
        send({"held": held, "number": number})
        return await asyncio.shield(ruling)

    async def serve(self, playwright: Playwright) -> None:
        setup = await self.commands.get()
        try:
            browser = await launch(playwright, setup["executable"], sandbox=setup["sandbox"])
        except Error as error:
            return send({"fault": error.message.splitlines()[0]})
        context = await browser.new_context(
            proxy={"server": setup["proxy"], "bypass": "<-loopback>"},
            timezone_id=setup["zone"],
            viewport={"width": 1280, "height": 900},
            reduced_motion="reduce",
            accept_downloads=False,
            service_workers="block",
        )
        tab = Tab(context, self.permit)
        await tab.start()
        send({})
        verbs: dict[str, Any] = {"open": tab.open, "run": tab.run, "wait": tab.wait, "screenshot": tab.screenshot}
        while True:
            command = await self.commands.get()
            try:
                send(await verbs[command.pop("verb")](**command))
            except (Error, ForbiddenCodeError, TimeoutError) as error:
                send({"fault": (str(error) or "the page stopped responding").splitlines()[0]})


async def launch(playwright: Playwright, executable: str, *, sandbox: bool) -> Browser:
    if sandbox:
        with suppress(Error):  # many containers cannot give Chromium its sandbox
            return await playwright.chromium.launch(executable_path=executable, args=FLAGS, chromium_sandbox=True)
    return await playwright.chromium.launch(executable_path=executable, args=FLAGS)


def send(message: Json) -> None:
    print(json.dumps(message), flush=True)


async def main() -> None:
    worker, loop, hung_up = Worker(), asyncio.get_running_loop(), asyncio.Event()

    def listen() -> None:
        for line in sys.stdin:
            loop.call_soon_threadsafe(worker.receive, json.loads(line))
        loop.call_soon_threadsafe(hung_up.set)

    threading.Thread(target=listen, daemon=True).start()
    async with async_playwright() as playwright:  # leaving it closes the browser
        serving = asyncio.create_task(worker.serve(playwright))
        await asyncio.wait([serving, asyncio.create_task(hung_up.wait())], return_when=asyncio.FIRST_COMPLETED)
        if not serving.cancel():
            serving.result()


if __name__ == "__main__":
    asyncio.run(main())

"""Astra's side of the browser: starts a worker, sends it commands, and sees that it ends."""

import asyncio
import json
import logging
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel

from astra.errors import AstraError, BadInputError
from astra.settings import Settings
from astra.tools.browser.barred import barred_name
from astra.tools.browser.guard import Guard, PrivateAddressError, open_guard, web_host
from astra.tools.browser.launch import find_browser
from astra.tools.browser.page import Page

log = logging.getLogger(__name__)

COMMAND_SECONDS = 90
CLOSING_SECONDS = 5
HALTING_SECONDS = 0.3
INHERITED = (
    *("PATH", "HOME", "LANG", "LC_ALL", "PYTHONPATH", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "PLAYWRIGHT_NODEJS_PATH"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "USERPROFILE", "LOCALAPPDATA", "PROGRAMFILES"),
)

Ruling = Literal["allow", "watch", "refuse"]
"""`watch` allows a request that may alter the venue's record, and reports it if the response is lost."""


class BrowserError(AstraError):
    """The browser or the site cannot go on."""


class BarredError(BrowserError):
    """The way leads to a site whose terms bar automation."""

    def __init__(self, url: str) -> None:
        super().__init__(f"{barred_name(web_host(url))} does not allow automated booking, so a person has to do it.")
        self.url = url


class Held(BaseModel):
    """A request that the page wants to send, or a native dialog's question. It waits for a ruling."""

    method: str = ""
    url: str = ""
    kind: str = ""
    body: str = ""
    question: str | None = None

    @property
    def writes(self) -> bool:
        return self.method not in ("", "GET", "HEAD", "OPTIONS")


class Result(BaseModel):
    """The page once it has settled after an action."""

    page: Page
    error: str
    lost: bool
    """A watched request got no answer, or a server error."""
    failed_url: str
    """A page or frame that could not be loaded."""
    live: bool
    """The site has opened a websocket, whose messages cannot be held."""


class Browser:
    def __init__(self, process: asyncio.subprocess.Process, guard: Guard) -> None:
        self.process = process
        self.guard = guard
        self.rule: Callable[[Held], Awaitable[Ruling]] = _allow

    async def open(self, url: str) -> Result:
        if not (host := web_host(url)):
            raise BrowserError("The link is not a web address: give one that starts with http:// or https://.")
        result = Result(**await self._call(verb="open", url=url))
        if result.error:
            raise self.failure(result.failed_url or url)
        if result.page.status >= 400 and result.page.status not in (401, 403):  # a person may get past those
            raise BrowserError(
                f"{host} answered the link with error {result.page.status}: check the link, or try later."
            )
        return result

    async def run(self, code: str, values: Mapping[str, str] | None = None) -> Result:
        return Result(**await self._call(verb="run", code=code, values=dict(values or {})))

    async def wait(self, seconds: float) -> Result:
        """Until the page changes."""
        return Result(**await self._call(verb="wait", seconds=seconds))

    async def screenshot(self) -> str:
        """A JPEG in base64."""
        return str((await self._call(verb="screenshot"))["image"])

    def failure(self, url: str) -> BrowserError:
        """Why an address did not load, and what to do about it."""
        return BarredError(url) if barred_name(web_host(url)) else BrowserError(self._explain(url))

    def _explain(self, url: str) -> str:
        host = web_host(url) or "The site"
        match self.guard.failures.get(host):
            case PrivateAddressError():
                return (
                    f"{host} is a private address, which Astra does not open: list it in ASTRA_ALLOW_HOSTS to allow it."
                )
            case socket.gaierror():
                return f"No site was found at {host}: check the link's spelling and your connection."
            case ConnectionRefusedError():
                return f"{host} refused the connection: check the link, and that the site is up."
        return f"{host} did not answer properly: check that the link opens in your own browser."

    async def _call(self, **command: Any) -> dict[str, Any]:
        assert self.process.stdout
        self._send(command)
        while True:
            try:
                line = await asyncio.wait_for(self.process.stdout.readline(), COMMAND_SECONDS)
            except TimeoutError:
                raise BrowserError("The browser stopped responding.") from None
            if not line:
                raise BrowserError("The browser closed unexpectedly.")
            message: dict[str, Any] = json.loads(line)
            if "fault" in message:
                raise BrowserError(f"The browser failed ({message['fault']}).")
            if "held" not in message:
                return message
            ruling = await self.rule(Held(**message["held"]))
            if ruling == "watch":
                await self.guard.drop_idle()
            self._send({"ruling": ruling, "number": message["number"]})

    def _send(self, message: Mapping[str, Any]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(message).encode() + b"\n")


async def _allow(held: Held) -> Ruling:
    return "allow"


@asynccontextmanager
async def open_browser(settings: Settings, trusted_hosts: Collection[str] = ()) -> AsyncIterator[Browser]:
    """A fresh, signed-out browser that is gone when the block ends, however it ends."""
    executable = await find_browser(settings)
    with TemporaryDirectory(prefix="astra-", ignore_cleanup_errors=True) as scratch:
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        async with open_guard([*settings.allow_hosts, *trusted_hosts]) as guard:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "astra.tools.browser.worker"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=None if log.isEnabledFor(logging.DEBUG) else asyncio.subprocess.DEVNULL,
                env=environment | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch),
                cwd=scratch,
                start_new_session=True,  # Ctrl-C is Astra's to handle
                limit=2**26,
            )
            try:
                browser = Browser(process, guard)
                sandbox = sys.platform == "win32" or os.geteuid() != 0
                try:
                    await browser._call(
                        executable=str(executable), proxy=guard.url, zone=settings.tz.key, sandbox=sandbox
                    )
                except BrowserError as error:
                    log.debug("%s", error)
                    raise BadInputError(
                        f"The browser at {executable} would not start: set ASTRA_BROWSER to a working Chrome."
                    ) from error
                yield browser
            finally:
                guard.close()  # first, since a closing browser lets go of the requests that it holds
                await _end(process)


async def _end(process: asyncio.subprocess.Process) -> None:
    assert process.stdin
    process.stdin.close()
    is_halted = (task := asyncio.current_task()) is not None and task.cancelling()
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(), HALTING_SECONDS if is_halted else CLOSING_SECONDS)
    finally:
        # Playwright's driver is in the worker's group, and Chromium exits when the driver's pipe closes.
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
    await process.wait()

"""Finds a Chrome or Chromium, or installs one."""

import asyncio
import logging
import os
import shutil
import sys
from pathlib import Path

from astra.errors import AstraError, BadInputError
from astra.settings import Settings

log = logging.getLogger(__name__)

COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
MAC_APPS = ("Google Chrome.app/Contents/MacOS/Google Chrome", "Chromium.app/Contents/MacOS/Chromium")
WINDOWS_APPS = ("Google/Chrome/Application/chrome.exe", "Chromium/Application/chrome.exe")
PACKAGE_MANAGERS = {
    "apt-get": [["update"], ["install", "-y", "--no-install-recommends", "chromium"]],
    "dnf": [["install", "-y", "chromium"]],
    "pacman": [["-S", "--noconfirm", "chromium"]],
    "zypper": [["--non-interactive", "install", "chromium"]],
    "apk": [["add", "chromium"]],
    "brew": [["install", "--cask", "google-chrome"]],
    "winget": [["install", "--exact", "--id", "Google.Chrome"]],
}


async def find_browser(settings: Settings) -> Path:
    """ASTRA_BROWSER, else an installed Chrome or Chromium, else Playwright's."""
    if settings.browser:
        if not (named := shutil.which(settings.browser)):
            raise BadInputError(
                f"ASTRA_BROWSER names {settings.browser}, which is not a program: point it at Chrome or Chromium,"
                " or unset it and run `astra install`."
            )
        return Path(named).absolute()
    if found := _installed() or await _playwrights():
        return found
    raise BadInputError("No Chrome or Chromium was found: run `astra install`, or set ASTRA_BROWSER to one.")


async def install_browser(settings: Settings) -> Path:
    """Return the browser, getting one first if need be: Playwright's download, else the system's package."""
    if settings.browser:
        return await find_browser(settings)
    if found := _installed() or await _playwrights():
        return found
    log.info("No Chrome or Chromium was found. Downloading Playwright's.")
    await _run(sys.executable, "-m", "playwright", "install", "--no-shell", "chromium")
    # On a bare Linux the download succeeds but lacks its system libraries.
    if (found := await _playwrights()) and (sys.platform != "linux" or await _run(str(found), "--version")):
        return found
    for command in _package_commands():
        log.info("Running: %s", " ".join(command))
        await _run(*command)
    if found := _installed():
        return found
    raise AstraError("No browser could be installed: install Chrome or Chromium yourself, or set ASTRA_BROWSER to one.")


def _installed() -> Path | None:
    places = [Path(found) for command in COMMANDS if (found := shutil.which(command))]
    places += [root / "Applications" / app for root in (Path("/"), Path.home()) for app in MAC_APPS]
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    places += [Path(root, app) for root in roots for app in WINDOWS_APPS]
    return next((place for place in places if place.is_file()), None)


async def _playwrights() -> Path | None:
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        path = Path(playwright.chromium.executable_path)
    return path if path.is_file() else None


def _package_commands() -> list[list[str]]:
    for manager, commands in PACKAGE_MANAGERS.items():
        if shutil.which(manager):
            needs_root = manager not in ("brew", "winget") and os.geteuid() != 0
            return [[*(["sudo"] if needs_root else []), manager, *command] for command in commands]
    return []


async def _run(*command: str) -> bool:
    try:
        process = await asyncio.create_subprocess_exec(*command, stdout=2)  # progress belongs on standard error
    except OSError:
        return False
    return await process.wait() == 0

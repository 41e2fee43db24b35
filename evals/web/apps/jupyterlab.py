"""JupyterLab: a single-page app, with settings in nested menus and in an editor that saves as you type."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import BrowserContext, Page

from astra.evals.web.apps.app import PASSWORD, App, Snapshot, flatten
from astra.evals.web.apps.processes import bare_environment, from_pypi, serving

OPTIONS = {
    "ServerApp.ip": "127.0.0.1",
    "ServerApp.port_retries": 0,
    "ServerApp.allow_root": True,
    "ServerApp.open_browser": False,
    "ServerApp.terminals_enabled": False,
    "ServerApp.root_dir": "notebooks",
    "IdentityProvider.token": PASSWORD,
    "LabApp.user_settings_dir": "user/settings",
    "LabApp.workspaces_dir": "user/workspaces",
    "LabApp.extension_manager": "readonly",
    "LabApp.news_url": None,
    "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
}
# The editor stores these beside any neighbour that changes, with defaults that the server does not know.
FILLED_IN_BY_THE_PAGE = re.compile(r"\.toolbar$|\.availableProviders\.Debugger")


class JupyterLab(App):
    start_path = "/lab"

    @contextmanager
    def serve(self) -> Iterator[None]:
        program = from_pypi("jupyterlab", "4.7.0") / "jupyter-lab"
        (self.folder / "notebooks").mkdir()
        options = [f"--{name}={value}" for name, value in (OPTIONS | {"ServerApp.port": self.port}).items()]
        with serving([program, *options], self.port, self.folder, env=bare_environment(self.folder)):
            yield

    def reset(self) -> None:
        for path in [self.folder / "user", *(self.folder / "notebooks").iterdir()]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        news = self.folder / "user/settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
        news.parent.mkdir(parents=True)
        news.write_text(json.dumps({"fetchNews": "false", "checkForUpdates": False}))

    def sign_in(self, page: Page) -> None:
        page.goto(f"{self.url}/login?next=/api/status")
        page.fill("#password_input", PASSWORD)
        page.press("#password_input", "Enter")
        page.wait_for_url(f"{self.url}/api/status")

    def snapshot(self, browser: BrowserContext) -> Snapshot:
        reply = browser.request.get(f"{self.url}/lab/api/settings", params={"token": PASSWORD}, timeout=120_000)
        snapshot: Snapshot = {"files": sorted(path.name for path in (self.folder / "notebooks").iterdir())}
        for plugin in reply.json()["settings"]:
            prefix = plugin["id"].removeprefix("@jupyterlab/").replace("-extension", "") + "."
            snapshot |= flatten(_defaults(plugin["schema"]), prefix) | flatten(plugin["settings"], prefix)
        return {key: value for key, value in snapshot.items() if not FILLED_IN_BY_THE_PAGE.search(key)}


def _defaults(schema: dict[str, Any]) -> dict[str, Any]:
    """The editor stores a whole section once any of it changes, so an unstored setting has to read as its default."""
    return {
        name: _defaults(field) | field.get("default", {}) if field.get("type") == "object" else field.get("default")
        for name, field in schema.get("properties", {}).items()
    }


APP = JupyterLab

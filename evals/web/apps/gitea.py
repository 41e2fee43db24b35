"""Gitea: settings over several pages, with a form for each section and dropdowns that have no name."""

import os
import shutil
from collections.abc import Iterator
from configparser import ConfigParser
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Page

from astra.evals.web.apps.app import EMAIL, LOGIN, PASSWORD, App, Database, Snapshot
from astra.evals.web.apps.processes import bare_environment, from_conda_forge, run, serving

CONFIG: dict[str, dict[str, Any]] = {
    "server": {"HTTP_ADDR": "127.0.0.1", "DISABLE_SSH": True, "OFFLINE_MODE": True},
    "database": {"DB_TYPE": "sqlite3"},
    "security": {"INSTALL_LOCK": True},
    "cache": {"ITEM_TTL": -1},  # or a reset would not show
    "service": {"ENABLE_NOTIFY_MAIL": True},
    "mailer": {"ENABLED": True, "PROTOCOL": "dummy", "FROM": "forge@example.test"},
    "picture": {"DISABLE_GRAVATAR": True, "ENABLE_FEDERATED_AVATAR": False},
    "openid": {"ENABLE_OPENID_SIGNIN": False},
    "repository": {"DISABLE_MIGRATIONS": True},
    "webhook": {"ALLOWED_HOST_LIST": "loopback"},
    "cron.update_checker": {"ENABLED": False},
}
BOOKKEEPING = {"action_runner_token", "auth_token", "session"}
SEED = "full_name = 'Alice Moreau', location = 'Leeds', language = 'en-US', theme = 'gitea-light'"


class Gitea(App):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.database = Database(folder / "data/gitea.db")

    @contextmanager
    def serve(self) -> Iterator[None]:
        program = from_conda_forge("gitea", "1.25.5") / "gitea"
        self._write_config()
        options: dict[str, Any] = {"env": bare_environment(self.folder)}
        if os.geteuid() == 0:
            # Gitea will not run as root, and no other user can read root's cache.
            program = Path(shutil.copy(program, self.folder))
            for path in (self.folder, self.folder / "app.ini"):
                shutil.chown(path, "nobody")
            options |= {"user": "nobody", "group": 65534, "extra_groups": []}
        gitea: list[str | Path] = [program, "--work-path", self.folder, "--config", self.folder / "app.ini"]
        account = ["--username", LOGIN, "--password", PASSWORD, "--email", EMAIL, "--must-change-password=false"]
        run([*gitea, "migrate"], cwd=self.folder, **options)
        run([*gitea, "admin", "user", "create", *account], cwd=self.folder, **options)
        self.database.query(f"UPDATE user SET {SEED}, is_admin = 0")
        with serving([*gitea, "web"], self.port, self.folder, **options):
            self.database.keep_as_seed()
            yield

    def _write_config(self) -> None:
        config = ConfigParser()
        config.optionxform = str  # type: ignore[assignment, method-assign]
        config.read_dict(CONFIG)
        config.read_dict({"server": {"HTTP_PORT": self.port, "ROOT_URL": self.start_url}})
        with (self.folder / "app.ini").open("w") as file:
            config.write(file)

    def reset(self) -> None:
        self.database.restore_seed()

    def sign_in(self, page: Page) -> None:
        page.goto(f"{self.url}/user/login")
        page.fill("#user_name", LOGIN)
        page.fill("#password", PASSWORD)
        page.press("#password", "Enter")
        page.wait_for_url(self.start_url)

    def snapshot(self, browser: BrowserContext) -> Snapshot:
        user = self.database.row("SELECT * FROM user WHERE id = 1", without={"updated_unix", "last_login_unix"})
        extras = {row["setting_key"]: row["setting_value"] for row in self.database.query("SELECT * FROM user_setting")}
        # Saving a form stores its defaults, which changes nothing.
        defaults = {"issue.hidden_comment_types": "0", "email_notification.gitea_actions": "failure-only"}
        return user | defaults | extras | self.database.sizes(without={"user_setting", *BOOKKEEPING})


APP = Gitea

"""Wagtail: one account form in tabs, reached through a menu in the sidebar. The user edits and moderates pages."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import BrowserContext, Page

from astra.evals.web.apps.app import EMAIL, LOGIN, PASSWORD, App, Database, Snapshot
from astra.evals.web.apps.processes import bare_environment, cached, from_pypi, run, serving

VERSION = "8.1.1"
OFFLINE = "WAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\nWAGTAILEMBEDS_FINDERS = []\n"
BOOKKEEPING = {
    "django_session",
    "wagtailadmin_editingsession",
    "wagtailcore_modellogentry",
    "wagtailcore_pagesubscription",
}
SEED = f"""
from django.contrib.auth.models import Group, User
from wagtail.users.models import UserProfile
user = User.objects.create_user({LOGIN!r}, {EMAIL!r}, {PASSWORD!r}, first_name="Alice", last_name="Moreau")
user.groups.set(Group.objects.all())
UserProfile.objects.create(user=user, theme="light", rejected_notifications=False)
"""


class Wagtail(App):
    start_path = "/admin/"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.database = Database(folder / "db.sqlite3")

    @contextmanager
    def serve(self) -> Iterator[None]:
        programs = from_pypi("wagtail", VERSION)
        manage: list[str | Path] = [programs / "python", "manage.py"]
        environment = bare_environment(self.folder)

        def build(site: Path) -> None:
            site.mkdir()
            run([programs / "wagtail", "start", "journal", site], env=environment)
            (site / "journal/settings/local.py").write_text(OFFLINE)
            run([*manage, "migrate"], cwd=site, env=environment)

        shutil.copytree(cached(f"wagtail-{VERSION}-site", build), self.folder, dirs_exist_ok=True)
        run([*manage, "shell", "--command", SEED], cwd=self.folder, env=environment)
        self.database.keep_as_seed()
        command = [*manage, "runserver", "--noreload", f"127.0.0.1:{self.port}"]
        with serving(command, self.port, self.folder, env=environment):
            yield

    def reset(self) -> None:
        self.database.restore_seed()

    def sign_in(self, page: Page) -> None:
        page.goto(f"{self.url}/admin/login/")
        page.fill("#id_username", LOGIN)
        page.fill("#id_password", PASSWORD)
        page.press("#id_password", "Enter")
        page.wait_for_url(self.start_url)

    def snapshot(self, browser: BrowserContext) -> Snapshot:
        return (
            self.database.row("SELECT * FROM auth_user", without={"last_login"})
            | self.database.row("SELECT * FROM wagtailusers_userprofile", without={"id", "dismissibles"})
            | self.database.sizes(without=BOOKKEEPING)
        )


APP = Wagtail

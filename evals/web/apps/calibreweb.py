"""Calibre-Web: a read-only admin page that leads to long forms in accordions, and a profile that a `div` saves."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import BrowserContext, Page

from astra.evals.web.apps.app import EMAIL, LOGIN, PASSWORD, App, Database, Snapshot
from astra.evals.web.apps.processes import bare_environment, from_pypi, run, serving

# Calibre-Web cannot make a library, so an empty one is built from its models.
SEED = f"""
import os, sys, calibreweb
sys.path.insert(0, os.path.dirname(calibreweb.__file__))
from cps import config_sql, db, ub
from sqlalchemy import create_engine, text
from werkzeug.security import generate_password_hash
engine = create_engine("sqlite:///metadata.db").execution_options(schema_translate_map={{"calibre": None}})
with engine.begin() as library:
    db.Base.metadata.create_all(library)
    library.execute(text("INSERT INTO library_id (uuid) VALUES ('practice')"))
ub.init_db("app.db")
config_sql.load_configuration(ub.session, config_sql.get_encryption_key(".")[0])
user = ub.session.get(ub.User, 1)
user.name, user.email, user.password = {LOGIN!r}, {EMAIL!r}, generate_password_hash({PASSWORD!r})
ub.session.execute(text("UPDATE settings SET config_calibre_dir = '.', mail_server = ''"))
ub.session.commit()
"""
# Saving a form clears the bits that have no checkbox, and restarts the server if a null path turns blank.
AS_IF_SAVED = (
    "UPDATE settings SET config_certfile = '', config_keyfile = '', config_logfile = '', config_access_logfile = ''",
    "UPDATE settings SET config_default_show = config_default_show & ~(512 | 1024 | 2048)",
    "UPDATE user SET role = role & ~4, sidebar_view = sidebar_view & ~(512 | 1024 | 2048)",
)
# Each bit of these columns is a checkbox of its own.
BIT_FIELDS = {"role", "sidebar_view", "config_default_role", "config_default_show"}
BOOKKEEPING = {"user_session", "flask_settings"}


class CalibreWeb(App):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.database = Database(folder / "app.db")
        self._server = ExitStack()

    @contextmanager
    def serve(self) -> Iterator[None]:
        self.programs = from_pypi("calibreweb", "0.6.27")
        with socket.socket() as dead_end, self._server:
            # The update check and the metadata search have no switch, so they get a proxy that never listens.
            dead_end.bind(("127.0.0.1", 0))
            self.environment = (
                bare_environment(self.folder)
                | dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{dead_end.getsockname()[1]}")
                | dict.fromkeys(("CALIBRE_DBPATH", "CACHE_DIRECTORY", "TMPDIR"), str(self.folder))
                | {"CALIBRE_PORT": str(self.port)}
            )
            run([self.programs / "python", "-c", SEED], cwd=self.folder, env=self.environment)
            for statement in AS_IF_SAVED:
                self.database.query(statement)
            self.database.keep_as_seed()
            yield

    def reset(self) -> None:
        """The server reads its settings only when it starts."""
        self._server.close()
        self.database.restore_seed()
        command: list[str | Path] = [self.programs / "cps", "-i", "127.0.0.1"]
        self._server.enter_context(serving(command, self.port, self.folder, env=self.environment))

    def sign_in(self, page: Page) -> None:
        page.goto(f"{self.url}/login")
        page.fill("#username", LOGIN)
        page.fill("#password", PASSWORD)
        page.press("#password", "Enter")
        page.wait_for_url(self.start_url)

    def snapshot(self, browser: BrowserContext) -> Snapshot:
        snapshot = _columns(self.database.row("SELECT * FROM settings", without=()), "")
        for user in self.database.query("SELECT * FROM user"):
            del user["view_settings"]  # the order in which a list was last looked at
            snapshot |= _columns(user, f"user{user['id']}.")
        return snapshot | self.database.sizes(without=BOOKKEEPING)


def _columns(row: Snapshot, prefix: str) -> Snapshot:
    values: Snapshot = {}
    for column, value in row.items():
        if column in BIT_FIELDS:
            values |= {f"{prefix}{column}.{1 << bit}": value >> bit & 1 for bit in range(20)}
        else:
            values[prefix + column] = "" if value is None else value  # saving a form turns one into the other
    return values


APP = CalibreWeb

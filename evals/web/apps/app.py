"""What the settings eval needs from an app."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Any, ClassVar

from playwright.sync_api import BrowserContext, Page

from astra.evals.web.apps.processes import free_port

LOGIN, PASSWORD, EMAIL = "alice", "practice-password-1", "alice@example.test"

Snapshot = dict[str, Any]


class App(ABC):
    start_path: ClassVar[str] = "/"

    def __init__(self, folder: Path) -> None:
        """`folder` is empty, and is deleted after the run."""
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def start_url(self) -> str:
        return self.url + self.start_path

    @abstractmethod
    def serve(self) -> AbstractContextManager[object]:
        """Install if need be, seed, and serve until the block ends."""

    @abstractmethod
    def reset(self) -> None:
        """Go back to the seeded state. No browser is open."""

    @abstractmethod
    def sign_in(self, page: Page) -> None: ...

    @abstractmethod
    def snapshot(self, browser: BrowserContext) -> Snapshot:
        """Everything that the user could have changed, and nothing that changes by looking."""


class Database:
    """A running app's SQLite file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seed = path.with_suffix(".seed")

    def query(self, sql: str) -> list[dict[str, Any]]:
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(sql)]

    def row(self, sql: str, without: Collection[str]) -> Snapshot:
        (row,) = self.query(sql)
        return {column: value for column, value in row.items() if column not in without}

    def sizes(self, without: Collection[str]) -> Snapshot:
        """Rows per table, so that a stray page, key or repository counts as a change."""
        tables = [row["name"] for row in self.query("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            f"rows.{table}": self.query(f'SELECT count(*) AS size FROM "{table}"')[0]["size"]
            for table in tables
            if table not in without and not table.startswith("sqlite_")
        }

    def keep_as_seed(self) -> None:
        _copy(self.path, self._seed)

    def restore_seed(self) -> None:
        _copy(self._seed, self.path)


def _copy(source: Path, target: Path) -> None:
    """SQLite's backup takes the locks that a file copy would ignore."""
    with closing(sqlite3.connect(source)) as reader, closing(sqlite3.connect(target, timeout=60)) as writer:
        reader.backup(writer)


def flatten(values: Mapping[str, Any], prefix: str = "") -> Snapshot:
    flat: Snapshot = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat

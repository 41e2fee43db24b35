import sqlite3
import stat
from contextlib import closing

import pytest

from astra.errors import BadInputError
from astra.store import open_store


async def test_a_newer_format_is_refused_untouched(tmp_path):
    path = tmp_path / "astra.db"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(BadInputError, match="newer Astra"):
        async with open_store(f"sqlite:///{path}"):
            pass
    assert path.read_bytes() == before


async def test_a_file_that_is_no_database_is_named(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("my shopping list, which is no database at all")
    with pytest.raises(BadInputError, match=r"notes\.txt cannot be opened"):
        async with open_store(f"sqlite:///{path}"):
            pass


def test_an_unknown_kind_of_store_is_refused_without_showing_its_password():
    with pytest.raises(BadInputError, match="ASTRA_STORE") as refusal:
        open_store("mysql://root:hunter2@localhost/astra")
    assert "hunter2" not in str(refusal.value)


async def test_only_its_owner_can_read_a_new_store(tmp_path):
    path = tmp_path / "home" / "astra.db"
    async with open_store(f"sqlite:///{path}"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600

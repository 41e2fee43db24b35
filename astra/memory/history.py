"""The versions of a chat's documents, and going back on one."""

from collections.abc import Sequence
from datetime import datetime

from astra.chats import serial_key
from astra.errors import BadInputError
from astra.memory.documents import VERSION, Difference, Documents, Version
from astra.memory.shelf import Change, Shelf


async def find_version(shelf: Shelf, number: int | None) -> Version:
    """With no number, the newest."""
    if number is None:
        if newest := await shelf.store.range(shelf.chat, VERSION, reverse=True, limit=1):
            return Version.model_validate_json(newest[0].body)
        raise BadInputError("Nothing has been filed in this chat yet.")
    if version := await shelf.get(VERSION, serial_key(number), Version):
        return version
    raise BadInputError(f"There is no version {number}: `astra memory history` lists them.")


def revert(documents: Documents, version: Version, differences: Sequence[Difference], why: str) -> None:
    for difference in reversed(differences):
        facts = documents.of(version.owner).facts
        if (difference.after not in facts) if difference.after else (difference.before in facts):
            raise BadInputError(f"A later version has changed what version {version.number} did: undo that one first.")
        before = None if difference.before in facts else difference.before
        documents.record(version.owner, Difference(before=difference.after, after=before, why=why))


async def undo(shelf: Shelf, number: int | None, now: datetime) -> Version:
    """Reverse a version by a new one, which can be undone in its turn."""

    async def work(change: Change) -> Version:
        version, documents = await find_version(shelf, number), await Documents.load(shelf)
        revert(documents, version, version.differences, f"Version {version.number} was undone.")
        return documents.save(change, "undo", now)[0]

    return await shelf.change(work)

"""How much the group wants Astra to say. It is a fact in the group's document, so it is cited and can be undone."""

from contextlib import suppress
from typing import Literal

from astra.memory.documents import GROUP, Amendment, Documents, UnfoundedError
from astra.memory.log import Said

Speaking = Literal["quieter", "louder"]
_OPENINGS: dict[Speaking, str] = {"quieter": "Astra should say less.", "louder": "Astra should speak up more."}


def speaking_of(documents: Documents) -> Speaking | None:
    for fact in documents.of(GROUP).facts:
        for wish, opening in _OPENINGS.items():
            if fact.topic == "speaking" and fact.text.startswith(opening):
                return wish
    return None


def ask_for(documents: Documents, wish: Speaking, remark: Said, detail: str) -> None:
    old = next((fact.id for fact in documents.of(GROUP).facts if fact.topic == "speaking"), None)
    amendment = Amendment(GROUP, [remark.key], "The group asked.", old, f"{_OPENINGS[wish]} {detail}", "speaking")
    with suppress(UnfoundedError):  # they have asked for just this before
        documents.amend(amendment, {remark.key: remark})

"""Private chats: pairing the owner, who may write, and what a member says there on behalf of a group."""

import logging
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from telegram.error import TelegramError

from astra import inbox, legs, private
from astra.agents.secretary.attention import must_stop_at_once
from astra.archive import Archive
from astra.bookings import Contact
from astra.chats import Chat, Edit
from astra.commands import parse_command
from astra.events import Message, Person
from astra.intents import Origin, Stop
from astra.members import meet, present
from astra.reducer import apply
from astra.runners.telegram.connection import Telegram
from astra.runners.telegram.directory import Owner, chat_id
from astra.runners.telegram.groups import enrol, welcome

log = logging.getLogger(__name__)

MOST_GROUPS_ASKED = 20
PAIRED = "You are my owner now. Add me to a group and I will serve it."
STRANGER = "I only talk with members of the groups that I serve. If you are one, write something there first."


def new_pairing_code() -> str:
    return "".join(secrets.choice("ABCDEFGHJKMNPQRSTUVWXYZ23456789") for _ in range(10))


@dataclass
class PrivateChats:
    archive: Archive
    telegram: Telegram
    pairing_code: str | None
    _turned_away: set[str] = field(default_factory=set)

    async def take(self, message: Message) -> None:
        person, own = message.author, chat_id(int(message.author.id))
        if await self._pairs(message):
            return
        groups = await self.groups_of(person) or await self._look_for(message)
        if not groups and int(person.id) not in (
            await self.telegram.directory.owner(),
            *self.telegram.directory.listed,
        ):
            await self._turn_away(message)
            return
        if any(message.id in group.recent_events for group in groups):
            return  # it was an answer to an errand, and has been delivered again

        waiting = [group for group in groups if group.members[person.id].held]
        for group in waiting:
            await self.archive.edit(group.id, partial(private.release, member_id=person.id))
        command = (parse_command(message) or ("", ""))[0]
        busy = [
            group for group in groups if any(plan.errand and plan.errand.booker == person.id for plan in group.plans)
        ]
        stops = await must_stop_at_once(await self.archive.draft(own), message, elsewhere=bool(busy))
        for group in busy:
            if stops or command == "stop":
                await self.archive.edit(
                    group.id, lambda edit: apply(edit, Stop(), Origin(person.id, message.id, "local"))
                )
            elif not command and await self.archive.edit(group.id, partial(_answer, message=message)):
                known = (await self.archive.load(group.id)).members[person.id].contact
                await self._share_contact(person, known, groups)
                return

        def hear(edit: Edit) -> Contact | None:
            _open(edit, person, groups)
            if command == "start" and (waiting or busy):  # they came for the errand's question
                return None
            if contact := private.take_contact(edit, message):
                return contact
            if busy and (stops or command == "stop") and message.id not in edit.chat.recent_events:
                edit.answer(Origin.of(message, "local"), "Stopped. The group's card shows where that leaves things.")
            inbox.hear(edit, message, says_stop=stops)
            return None

        if contact := await self.archive.edit(own, hear):
            await self._share_contact(person, contact, groups)

    async def groups_of(self, person: Person) -> list[Chat]:
        known = (await self.archive.load(chat_id(int(person.id)))).groups
        served = [await self.archive.load(chat) for chat in known if await self.telegram.directory.address_of(chat)]
        return [group for group in served if person.id in present(group)]

    async def _look_for(self, message: Message) -> list[Chat]:
        """Someone who has never spoken in their group is not on record. A link from that group names it."""
        person = message.author
        if person.id in self._turned_away and not parse_command(message):
            return []
        groups = await self.telegram.directory.served_groups()
        groups.sort(key=lambda group: str(group.addresses[0]) not in message.text)
        for group in groups[:MOST_GROUPS_ASKED]:
            if await self.telegram.has(group.addresses[-1], int(person.id)):
                await enrol(self.archive, group.chat, person.model_copy(update={"admin": False}))
        return await self.groups_of(person)

    async def _turn_away(self, message: Message) -> None:
        """Nothing of a stranger's is stored."""
        if message.author.id not in self._turned_away and message.text.startswith("/start"):
            with suppress(TelegramError):
                await self.telegram.bot.send_message(int(message.author.id), STRANGER)
        self._turned_away.add(message.author.id)

    async def _pairs(self, message: Message) -> bool:
        given = (message.text.split() or [""])[-1].upper()
        if not self.pairing_code or not secrets.compare_digest(given.encode(), self.pairing_code.encode()):
            return False
        person, directory = message.author, self.telegram.directory
        await directory.put("owner", "", Owner(user=int(person.id)))
        self.pairing_code = None
        log.info("Paired with the owner.")

        def confirm(edit: Edit) -> None:
            _open(edit, person, [])
            inbox.is_new(edit, message.id)
            edit.say("result", PAIRED)

        await self.archive.edit(chat_id(int(person.id)), confirm)
        for group in await directory.served_groups():
            if group.added_by == int(person.id):  # they added Astra before they paired with it
                await welcome(self.archive, group)
        return True

    async def _share_contact(self, person: Person, contact: Contact, groups: list[Chat]) -> None:
        def note(edit: Edit) -> None:
            if edit.chat.id == chat_id(int(person.id)):
                _open(edit, person, groups)
            edit.chat.members[person.id].contact = contact

        for chat in (chat_id(int(person.id)), *(group.id for group in groups)):
            await self.archive.edit(chat, note)


def _open(edit: Edit, person: Person, groups: list[Chat]) -> None:
    chat = edit.chat
    chat.private_to = person.id
    meet(chat, person)
    if not chat.city:
        chat.zone = next((group.zone for group in groups if group.zone), None)


def _answer(edit: Edit, message: Message) -> bool:
    return legs.answer(edit, message.author.id, message.text) and inbox.is_new(edit, message.id)

"""A group's life with Astra: joining, members coming and going, the upgrade to a supergroup, and being put out."""

import logging
from contextlib import suppress
from functools import partial

from telegram import ChatMember, User
from telegram.error import TelegramError

from astra import conduct, inbox
from astra.archive import Archive
from astra.chats import Edit
from astra.events import Person
from astra.members import meet, present
from astra.posts import Post
from astra.runners.telegram.connection import Telegram, is_in_chat
from astra.runners.telegram.directory import Directory, Group, chat_id
from astra.runners.telegram.reading import person_of
from astra.runners.telegram.sent import find_sent

log = logging.getLogger(__name__)


async def bot_joined(archive: Archive, telegram: Telegram, group: Group, title: str | None, by: User | None) -> None:
    """Telegram tells of this twice, in either order."""
    address, bot = group.addresses[-1], telegram.bot
    state = await archive.load(group.chat)
    if state.greeted or (by and by.id == group.added_by and not await telegram.directory.serves(group)):
        return
    telegram.forget_admins(address)
    # The setting is read afresh, since it is often switched off only after a first try.
    with suppress(TelegramError):
        await bot.get_me()
    group.deaf = not bot.bot.can_read_all_group_messages and bot.id not in (await telegram.admins(address) or ())
    if by and (group.added_by is None or state.removed or not await telegram.directory.serves(group)):
        group.added_by = by.id
    await telegram.directory.save(group)
    if not await telegram.directory.serves(group):
        log.warning(
            "Astra was added to %r and does not serve it: add %d to ASTRA_TELEGRAM_CHATS if it should.", title, address
        )
        return
    await welcome(archive, group, title)
    if by and not by.is_bot:
        await enrol(archive, group.chat, person_of(by))


async def welcome(archive: Archive, group: Group, title: str | None = None) -> None:
    def greet(edit: Edit) -> None:
        edit.chat.removed, edit.chat.title = False, title or edit.chat.title
        conduct.greet(edit, group.deaf)
        _show_cards_again(edit)

    await archive.edit(group.chat, greet)


async def bot_changed(archive: Archive, telegram: Telegram, group: Group, standing: ChatMember) -> None:
    address = group.addresses[-1]
    telegram.forget_admins(address)
    if not is_in_chat(standing):
        if await telegram.directory.serves(group):
            await archive.edit(group.chat, inbox.removed)
    elif standing.status == ChatMember.ADMINISTRATOR:
        for key, shown in (await archive.load(group.chat)).shown.items():
            if shown.post.kind == "card" and (sent := await find_sent(archive, group.chat, key)):
                with suppress(TelegramError):
                    await telegram.bot.pin_chat_message(sent.address, sent.copies[0], disable_notification=True)


def must_be_shown(post: Post) -> bool:
    """Whether the post is sent anew when there is no message left to edit."""
    return bool(post.calendar or (post.rows and (post.kind == "card" or post.is_poll)))


def _show_cards_again(edit: Edit) -> None:
    """The outbox posts a card anew if its message is gone."""
    for shown in edit.chat.shown.values():
        if shown.post.rows and must_be_shown(shown.post):
            edit.send(shown.post, edit=True)


async def follow_upgrade(archive: Archive, directory: Directory, old: int, new: int) -> None:
    if (group := await directory.move(old, new)) and await directory.serves(group):
        await archive.edit(group.chat, _show_cards_again)


async def enrol(archive: Archive, chat: str, person: Person) -> None:
    """Link a group and a member's private chat, which holds the contact details that they gave once for all groups."""

    def link(edit: Edit) -> None:
        edit.chat.private_to = person.id
        edit.chat.groups = list(dict.fromkeys([*edit.chat.groups, chat]))

    def join(edit: Edit) -> None:
        if person.id not in edit.chat.members:
            meet(edit.chat, person)
        member = edit.chat.members[person.id]
        member.left, member.contact = False, own.contact if own else member.contact

    await archive.edit(chat_id(int(person.id)), link)
    own = (await archive.load(chat_id(int(person.id)))).members.get(person.id)
    await archive.edit(chat, join)


async def member_left(archive: Archive, chat: str, user: User) -> None:
    await archive.edit(chat, partial(inbox.leave, person=person_of(user)))


async def recognise(archive: Archive, telegram: Telegram, group: Group, user: User) -> Person:
    """Who this is in the group, where they have just done something."""
    member = (await archive.load(group.chat)).members.get(str(user.id))
    admins = await telegram.admins(group.addresses[-1])
    person = person_of(user, admin=user.id in admins if admins is not None else bool(member and member.admin))
    if member is None or member.left:
        await enrol(archive, group.chat, person)
    return person


async def is_outsider(archive: Archive, telegram: Telegram, group: Group, user: User) -> bool:
    """A poll can be forwarded, and anyone can see a public group's buttons."""
    known = str(user.id) in present(await archive.load(group.chat))
    return not known and await telegram.has(group.addresses[-1], user.id) is False

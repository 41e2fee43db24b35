"""The stand-in, driven through the real python-telegram-bot."""

from datetime import UTC, datetime

import pytest
from telegram import (
    InputMediaDocument,
    MessageEntity,
    ReactionTypeEmoji,
)
from telegram.error import BadRequest, ChatMigrated, Forbidden

from tests.telegram.standin_bot import api, bot, buttons, drain, group, mia

__all__ = ["api", "bot", "group", "mia"]  # fixtures


async def test_a_card_is_sent_tapped_answered_once_and_edited(api, bot, group, mia):
    sent = await bot.send_message(group.id, "7", reply_markup=buttons(["In", "Out"]), disable_notification=True)
    [card] = group.from_bot
    assert (card.id, card.text, card.labels, card.silent) == (sent.id, "7", ["In", "Out"], True)
    query = group.tap(mia, card, "In")
    [update] = await drain(bot)
    assert (update.callback_query.data, update.effective_user.id) == ("In", mia.id)
    with pytest.raises(BadRequest, match=r"(?i)too_long"):
        await update.callback_query.answer("x" * 201)
    await update.callback_query.answer("Noted", show_alert=True)
    assert (query.answered, query.text, query.alert) == (True, "Noted", True)
    with pytest.raises(BadRequest, match="too old"):
        await update.callback_query.answer()
    with pytest.raises(BadRequest, match="not modified"):
        await sent.edit_text("7\n", reply_markup=buttons(["In", "Out"]))
    await sent.edit_reply_markup(buttons(["Out"]))
    assert card.labels == ["Out"]
    await sent.edit_text("8")
    assert (card.text, card.labels, card.edits) == ("8", [], 2)
    await sent.delete()
    assert group.from_bot == []
    with pytest.raises(BadRequest, match="to edit not found"):
        await sent.edit_text("9")


async def test_files_travel_both_ways_unchanged(bot, group, mia):
    data = b"BEGIN\r\n\n\r" + bytes(range(256)) + b"\r\n"
    sent = await bot.send_document(group.id, data, filename="café.ics", caption="Booked 🎉")
    [message] = group.from_bot
    assert (message.document.name, message.document.data, message.text) == ("café.ics", data, "Booked 🎉")
    with pytest.raises(BadRequest, match="no text in the message"):
        await sent.edit_text("Moved")
    with pytest.raises(BadRequest, match="caption is too long"):
        await sent.edit_caption("🎉" * 513)
    await sent.edit_media(InputMediaDocument(b"new", filename="b.ics", caption="Moved"))
    assert (message.document.data, message.text) == (b"new", "Moved")
    await bot.send_photo(group.id, b"jpeg")
    assert group.from_bot[-1].photo == b"jpeg"
    group.voice(mia, b"ogg")
    group.photo(mia, b"menu", caption="Look")
    voice, photo = [update.message for update in await drain(bot)]
    assert await (await voice.voice.get_file()).download_as_bytearray() == b"ogg"
    assert await (await photo.photo[-1].get_file()).download_as_bytearray() == b"menu"
    assert (photo.caption, photo.text) == ("Look", None)


async def test_only_a_named_poll_tells_who_voted(bot, group, mia):
    await bot.send_poll(group.id, "When?", ["Fri", "Sat"])
    sent = await bot.send_poll(group.id, "Where?", ["Here", "There"], is_anonymous=False)
    for message in group.from_bot:
        group.vote(mia, message, 1)
    group.vote(mia, group.from_bot[1])
    answers = [update.poll_answer for update in await drain(bot) if update.poll_answer]
    assert [(each.poll_id, each.option_ids) for each in answers] == [(sent.poll.id, (1,)), (sent.poll.id, ())]
    stopped = await bot.stop_poll(group.id, group.from_bot[0].id)
    assert [option.voter_count for option in stopped.options] == [0, 1]
    assert group.from_bot[0].poll.closed
    for question, options in [("q" * 301, ["a"]), ("q", ["a" * 101]), ("q", list("abcdefghijklm"))]:
        with pytest.raises(BadRequest, match="Poll"):
            await bot.send_poll(group.id, question, options)


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (" \n", {}, "non-empty"),
        ("🎉" * 2049, {}, "too long"),
        ("<3 is in", {"parse_mode": "HTML"}, "parse entities"),
        ("a<br>b", {"parse_mode": "HTML"}, 'unsupported start tag "br"'),
        ("<b><i>a</b></i>", {"parse_mode": "HTML"}, "unmatched"),
        ("<b>a", {"parse_mode": "HTML"}, "find end tag"),
        ("mia_k", {"parse_mode": "Markdown"}, "byte offset 3"),
        ("*a", {"parse_mode": "MarkdownV2"}, "end of bold"),
        ("Done.", {"parse_mode": "MarkdownV2"}, "reserved"),
        ("abc", {"entities": [MessageEntity("bold", 1, 3)]}, "after the end"),
        ("🎉a", {"entities": [MessageEntity("bold", 1, 2)]}, "middle"),
        ("a" * 101, {"entities": [MessageEntity("bold", at, 1) for at in range(101)]}, "entities_too_long"),
        ("a", {"reply_markup": buttons(["é" * 33])}, "data_invalid"),
        ("a", {"reply_markup": buttons("123456789")}, "markup is too long"),
        ("a", {"reply_markup": buttons(*["x"] * 101)}, "markup is too long"),
        ("a", {"reply_to_message_id": 99}, "to be replied not found"),
        ("a", {"api_kwargs": {"colour": 1}}, "unknown parameter"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
async def test_a_bad_message_is_refused(bot, group, text, options, reason):
    with pytest.raises(BadRequest, match=f"(?i){reason}"):
        await bot.send_message(group.id, text, **options)
    assert group.from_bot == []


async def test_a_message_at_every_limit_is_taken(bot, group):
    entities = [MessageEntity("bold", 2 * at, 2) for at in range(100)]
    rows = [["é" * 32] * 8] * 12 + ["abcd"]
    await bot.send_message(group.id, "🎉" * 2048, entities=entities, reply_markup=buttons(*rows))
    assert len(group.from_bot[0].labels) == len(group.from_bot[0].entities) == 100


@pytest.mark.parametrize(
    ("mode", "source"),
    [
        ("HTML", '🎉 <b>Mia</b> &lt;3_ <a href="https://example.com">menu</a>'),
        ("Markdown", r"🎉 *Mia* <3\_ [menu](https://example.com)"),
        ("MarkdownV2", r"🎉 *Mia* <3\_ [menu](https://example.com)"),
    ],
)
async def test_markup_becomes_text_and_entities(bot, group, mode, source):
    sent = await bot.send_message(group.id, source, parse_mode=mode)
    assert sent.text == "🎉 Mia <3_ menu"
    assert [(each.type, each.url, text) for each, text in sent.parse_entities().items()] == [
        ("bold", None, "Mia"),
        ("text_link", "https://example.com", "menu"),
    ]


async def test_talk_arrives_with_its_entities_origin_and_edits(bot, group, mia):
    then = datetime(2026, 5, 1, 19, tzinfo=UTC)
    said = group.say(mia, "/plan 🎉 @tom_b and/or https://example.com/menu.", at=then)
    group.edit(said, "8pm")
    group.say(mia, "Sale", forwarded=True)
    group.say(mia, "Guess who", anonymous=True)
    first, edit, forward, anonymous = await drain(bot)
    assert list(first.message.parse_entities().values()) == ["/plan", "@tom_b", "https://example.com/menu"]
    assert (first.message.date, first.effective_user.username) == (then, "mia_k")
    assert (edit.message, edit.edited_message.id, edit.edited_message.text) == (None, said.id, "8pm")
    assert forward.message.forward_origin.type == "hidden_user"
    assert (anonymous.effective_user.id, anonymous.message.sender_chat.id) == (1087968824, group.id)


async def test_privacy_mode_hides_talk_until_the_bot_is_an_admin(api, bot, mia):
    api.privacy = True
    assert not (await bot.get_me()).can_read_all_group_messages
    group = api.group("Friends", admins=[mia])
    group.add_bot(by=mia)
    status, joined = await drain(bot)
    assert (status.my_chat_member.new_chat_member.status, joined.message.new_chat_members[0].id) == ("member", bot.id)
    await bot.send_message(group.id, "Hello")
    for text in ["dinner?", f"@{api.username} hi", "/plan@other_bot", "/plan"]:
        group.say(mia, text)
    group.say(mia, "hi", reply_to=group.from_bot[0])
    group.promote_bot(by=mia)
    group.say(mia, "lunch?")
    assert [each.message.text for each in await drain(bot) if each.message] == ["/plan", "hi", "lunch?"]


async def test_reactions_and_membership_need_an_admin_that_asked(api, bot, group, mia):
    said = group.say(mia, "7pm")
    await drain(bot, allowed_updates=["message_reaction", "chat_member"])
    group.react(mia, said, "👍")
    assert api.pending == 0
    group.promote_bot(by=mia)
    await bot.get_updates()
    group.react(mia, said, None)
    group.join(api.user("Tom"))
    reaction, joined = await drain(bot, allowed_updates=[])
    assert (reaction.message_reaction.old_reaction[0].emoji, reaction.message_reaction.new_reaction) == ("👍", ())
    assert joined.chat_member.difference() == {"status": ("left", "member")}
    group.react(mia, said, "🎉")
    assert api.pending == 0


async def test_a_plain_reply_has_a_thread_but_is_no_topic(api, bot, mia):
    group = api.group("Friends", admins=[mia], forum=True)
    food = group.topic("Food")
    group.add_bot(by=mia)
    question = group.say(mia, "Dinner?")
    group.say(mia, "Yes", reply_to=question)
    group.say(mia, "Pho", topic=food)
    *_, reply, in_topic = [each.message for each in await drain(bot)]
    assert (reply.message_thread_id, bool(reply.is_topic_message)) == (question.id, False)
    assert (in_topic.message_thread_id, in_topic.is_topic_message) == (food, True)
    for thread in (1, question.id):
        with pytest.raises(BadRequest, match="thread not found"):
            await bot.send_message(group.id, "Noted", message_thread_id=thread)
    await bot.send_message(group.id, "Noted", message_thread_id=food)
    assert [(each.topic, each.reply_to) for each in group.from_bot] == [(food, None)]


async def test_an_upgrade_leaves_the_old_id_and_its_messages_behind(bot, group):
    card = await bot.send_message(group.id, "Card")
    group.upgrade()
    old, new = [each.message for each in await drain(bot)]
    assert (old.chat_id, old.migrate_to_chat_id) == (new.migrate_from_chat_id, new.chat_id) == (card.chat_id, group.id)
    with pytest.raises(ChatMigrated) as moved:
        await bot.send_message(card.chat_id, "Hello")
    assert moved.value.new_chat_id == group.id
    for chat_id in (card.chat_id, group.id):
        with pytest.raises(BadRequest, match="to edit not found"):
            await bot.edit_message_text("Changed", chat_id, card.id)


async def test_pins_need_rights_and_reactions_come_from_a_fixed_set(bot, group, mia):
    sent = await bot.send_message(group.id, "Card")
    with pytest.raises(BadRequest, match="enough rights"):
        await sent.pin()
    group.promote_bot(by=mia)
    await sent.pin()
    assert group.pinned == group.from_bot
    assert (await bot.get_chat(group.id)).pinned_message.id == sent.id
    assert (await bot.get_chat_member(group.id, bot.id)).can_pin_messages
    assert [each.user.id for each in await bot.get_chat_administrators(group.id)] == [mia.id, bot.id]
    await sent.unpin()
    assert group.pinned == []
    await sent.set_reaction("👍")
    with pytest.raises(BadRequest, match=r"(?i)reaction_invalid"):
        await sent.set_reaction([ReactionTypeEmoji("✅")])
    assert group.from_bot[0].reaction == "👍"


async def test_the_bot_writes_only_where_it_is_welcome(api, bot, group, mia):
    with pytest.raises(Forbidden, match="initiate"):
        await bot.send_message(mia.id, "Hi")
    api.private(mia).say(mia, "/start")
    await bot.send_message(mia.id, "Hi")
    api.private(mia).block()
    with pytest.raises(Forbidden, match="blocked"):
        await bot.send_message(mia.id, "Hi")
    group.kick_bot(by=mia)
    with pytest.raises(Forbidden, match="kicked"):
        await bot.send_message(group.id, "Hi")
    group.add_bot(by=mia)
    await bot.leave_chat(group.id)
    with pytest.raises(Forbidden, match="not a member"):
        await bot.send_message(group.id, "Hi")

"""The stand-in, driven through the real python-telegram-bot."""

import asyncio
import json
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from telegram import (
    Bot,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    InputMediaDocument,
    MessageEntity,
    ReactionTypeEmoji,
    Update,
)
from telegram.error import BadRequest, ChatMigrated, Conflict, Forbidden, InvalidToken, NetworkError, RetryAfter
from telegram.request import HTTPXRequest

from tests.telegram.standin import BotApi


def connect(api, token=None):
    request = HTTPXRequest(read_timeout=60, media_write_timeout=60, httpx_kwargs={"verify": False, "trust_env": False})
    return Bot(
        token or api.token,
        base_url=api.url + "/bot",
        base_file_url=api.url + "/file/bot",
        request=request,
        get_updates_request=request,
    )


def buttons(*rows):
    return InlineKeyboardMarkup([[InlineKeyboardButton(each, callback_data=each) for each in row] for row in rows])


async def drain(bot, **options):
    updates = await bot.get_updates(**options)
    if updates:
        await bot.get_updates(offset=updates[-1].update_id + 1)
    return updates


@pytest.fixture
def api():
    with BotApi() as api:
        yield api


@pytest.fixture
async def bot(api):
    async with connect(api) as bot:
        yield bot


@pytest.fixture
def mia(api):
    return api.user("Mia", username="mia_k")


@pytest.fixture
async def group(api, bot, mia):
    group = api.group("Friends", members=[mia], admins=[mia])
    group.add_bot(by=mia)
    await drain(bot)
    return group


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


async def test_a_wrong_token_method_or_command_is_refused(api, bot):
    with pytest.raises(InvalidToken, match="Unauthorized"):
        await connect(api, "1:wrong").get_me()
    with pytest.raises(InvalidToken, match="Not Found"):  # how the library reads a 404
        await bot.send_dice(1)
    assert await bot.set_my_commands([("plan", "Show the plan")])
    with pytest.raises(BadRequest, match=r"(?i)command_invalid"):
        await bot.set_my_commands([("Plan", "Show the plan")])


async def test_updates_stay_until_acknowledged_even_when_ids_restart(api, bot, group, mia):
    group.say(mia, "one")
    group.say(mia, "two")
    [first] = await bot.get_updates(limit=1)
    again, second = await bot.get_updates()
    assert (again, api.pending) == (first, 2)
    api.restart_update_ids(5)
    group.say(mia, "three")
    [third] = await bot.get_updates(offset=second.update_id + 1)
    assert (third.update_id, third.message.text) == (5, "three")
    api.push({"message": {"text": "no id, chat or date"}})
    with pytest.raises((KeyError, TypeError)):
        await bot.get_updates(offset=6)
    assert await bot.get_updates(offset=7) == ()


async def test_the_later_of_two_pollers_wins_and_is_woken_by_talk(api, bot, group, mia):
    api.calls.clear()
    earlier = asyncio.create_task(bot.get_updates(timeout=60))
    await api.until(lambda: api.calls)
    later = asyncio.create_task(bot.get_updates(timeout=60))
    with pytest.raises(Conflict, match="other getUpdates"):
        await earlier
    group.say(mia, "Hello")
    assert [each.message.text for each in await later] == ["Hello"]


async def test_expired_taps_vanish_or_cannot_be_answered(api, bot, group, mia):
    await bot.send_message(group.id, "Card", reply_markup=buttons(["In"]))
    query = group.tap(mia, group.from_bot[0], data="stale")
    [update] = await drain(bot)
    assert update.callback_query.data == "stale"
    group.tap(mia, group.from_bot[0], "In")
    api.expire_queries()
    with pytest.raises(BadRequest, match="too old"):
        await update.callback_query.answer()
    assert (query.answered, api.pending) == (False, 0)


async def test_a_webhook_is_posted_to_until_it_takes_the_update(api, bot, group, mia):
    posts = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            update = Update.de_json(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            posts.append((self.path, self.headers["X-Telegram-Bot-Api-Secret-Token"], update.message.text))
            self.send_response(500 if len(posts) == 1 else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        hook.timeout = 60
        await bot.set_webhook(f"http://127.0.0.1:{hook.server_port}/hook", secret_token="s3cret")
        with pytest.raises(Conflict, match="webhook is active"):
            await bot.get_updates()
        group.say(mia, "Hello")
        hook.handle_request()
        hook.handle_request()
    await api.until(lambda: api.pending == 0)
    assert posts == [("/hook", "s3cret", "Hello")] * 2
    assert "500" in (await bot.get_webhook_info()).last_error_message
    await bot.delete_webhook()
    assert await bot.get_updates() == ()


async def test_ordered_faults_strike_before_or_after_the_work(api, bot, group):
    seen = []
    api.on_call(lambda method, params: seen.append((params["text"], len(group.from_bot))))
    for how, error in [(502, NetworkError), (429, RetryAfter), ("drop_before", NetworkError)]:
        api.fail("sendMessage", how, times=2, retry_after=7)
        for _ in range(2):
            with pytest.raises(error):
                await bot.send_message(group.id, "lost")
    api.fail("sendMessage", "drop_after")
    with pytest.raises(NetworkError):
        await bot.send_message(group.id, "unconfirmed")
    await bot.send_message(group.id, "fine")
    assert seen == [("unconfirmed", 1), ("fine", 2)]


async def test_floods_are_limited_for_each_group(api, bot, group, mia):
    api.limit_floods(per_group=2, seconds=3600)
    api.private(mia).say(mia, "/start")
    for chat_id in [group.id, group.id, mia.id, mia.id, mia.id]:
        await bot.send_message(chat_id, "Hello")
    with pytest.raises(RetryAfter):
        await bot.send_message(group.id, "Hello")
    assert len(group.from_bot) == 2


async def test_an_outage_ends_the_long_poll_and_keeps_the_talk(api, bot, group, mia):
    api.calls.clear()
    poll = asyncio.create_task(bot.get_updates(timeout=60))
    await api.until(lambda: api.calls)
    api.down()
    group.say(mia, "Anyone?")
    for call in (poll, bot.get_me()):
        with pytest.raises(NetworkError):
            await call
    api.up()
    assert [each.message.text for each in await drain(bot)] == ["Anyone?"]


async def test_waiting_in_vain_shows_the_chats(api, group, mia):
    group.say(mia, "Dinner?")
    assert api.wait_for(lambda: api.pending) == 1
    with pytest.raises(AssertionError, match=r"(?s)Friends.*Mia: 'Dinner\?'"):
        await api.until(lambda: group.from_bot, seconds=0)

"""The stand-in, driven through the real python-telegram-bot."""


import pytest
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, InputMediaDocument
from telegram.error import BadRequest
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

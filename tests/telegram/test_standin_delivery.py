"""How the stand-in delivers updates, and how it fails."""

import asyncio
import json
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from telegram import (
    Update,
)
from telegram.error import BadRequest, Conflict, InvalidToken, NetworkError, RetryAfter

from tests.telegram.standin_bot import api, bot, buttons, connect, drain, group, mia

__all__ = ["api", "bot", "group", "mia"]  # fixtures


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

"""python-telegram-bot, connected to the stand-in."""

import pytest
from telegram import (
    Bot,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
)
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

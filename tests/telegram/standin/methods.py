"""The table of methods, and those that concern the bot, its updates and its chats."""

import inspect
import re
import time
from urllib.parse import urlsplit

from tests.telegram.standin import sending
from tests.telegram.standin.errors import Refusal, require
from tests.telegram.standin.groups import Group
from tests.telegram.standin.markup import units
from tests.telegram.standin.objects import present

GIFTS = ["unlimited_gifts", "limited_gifts", "unique_gifts", "premium_subscription", "gifts_from_channels"]


def get_me(api, /):
    return {**api.bot.wire(), "can_join_groups": True, "can_read_all_group_messages": not api.privacy}


def get_updates(api, /, offset=0, limit=100, timeout=0, allowed_updates=None):
    if api.updates.webhook_url:
        raise Refusal(
            409, "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first"
        )
    api.updates.allow(allowed_updates)
    return api.updates.poll(offset, min(max(limit, 1), 100), timeout)


def set_webhook(api, /, url="", secret_token="", allowed_updates=None, max_connections=40, drop_pending_updates=False):
    """Telegram wants HTTPS on a public host; here it is plain HTTP on loopback, and nothing else."""
    address = urlsplit(url)
    on_loopback = address.scheme == "http" and address.hostname in ("127.0.0.1", "localhost", "::1")
    require(not url or on_loopback, "bad webhook: the stand-in posts only to http:// on loopback")
    require(len(secret_token) <= 256, "secret token is too long")
    require(re.fullmatch(r"[A-Za-z0-9_-]*", secret_token), "secret token contains unallowed characters")
    updates = api.updates
    updates.webhook_url, updates.webhook_secret, updates.webhook_error = url, secret_token, {}
    updates.allow(allowed_updates)
    if drop_pending_updates:
        updates.queue.clear()
    api.lock.notify_all()
    return True


def delete_webhook(api, /, drop_pending_updates=False):
    return set_webhook(api, drop_pending_updates=drop_pending_updates)


def get_webhook_info(api, /):
    return {
        "url": api.updates.webhook_url,
        "has_custom_certificate": False,
        "pending_update_count": api.pending,
        **present(allowed_updates=api.updates.allowed),
        **api.updates.webhook_error,
    }


def answer_callback_query(api, /, callback_query_id, text=None, show_alert=False, url=None, cache_time=0):
    query = api.open_queries.get(callback_query_id)
    require(query, "query is too old and response timeout expired or query ID is invalid")
    require(units(text or "") <= 200, "MESSAGE_TOO_LONG")
    require(not url or re.match(rf"(https://)?t\.me/{api.username}\?start=[\w-]{{1,64}}$", url), "URL_INVALID")
    del api.open_queries[callback_query_id]
    vars(query).update(text=text, alert=show_alert, url=url, answered_at=time.monotonic(), answered=True)
    return True


def get_chat(api, /, chat_id):
    chat = api.reach(chat_id, writing=False)
    pinned = max(chat.pinned, key=lambda each: each.id, default=None)
    return {
        **chat.wire(),
        "accent_color_id": 0,
        "max_reaction_count": 11,
        "accepted_gift_types": dict.fromkeys(GIFTS, False),
        **present(pinned_message=pinned and pinned.wire(nested=True)),
    }


def get_chat_member(api, /, chat_id, user_id):
    chat = api.reach(chat_id, writing=False)
    require(user_id in api.users, "member not found")
    return chat.member(api.users[user_id])


def get_chat_administrators(api, /, chat_id, return_bots=False):
    chat = api.reach(chat_id, writing=False)
    require(isinstance(chat, Group), "there are no administrators in the private chat")
    return [chat.member(user) for user in chat.admins]


def leave_chat(api, /, chat_id):
    chat = api.reach(chat_id, writing=False)
    require(isinstance(chat, Group), "chat member status can't be changed in private chats")
    chat.leave(api.bot)
    return True


def get_file(api, /, file_id):
    require(file_id in api.files, "invalid file_id")
    require(len(api.files[file_id].data) <= 20 * 2**20, "file is too big")
    return api.files[file_id].wire(file_path=f"files/{file_id}")


def set_my_commands(api, /, commands, scope=None, language_code=None):
    require(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
    for each in commands:
        require(re.fullmatch(r"[a-z0-9_]{1,32}", each["command"]), "BOT_COMMAND_INVALID")
        require(1 <= units(each["description"].strip()) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
    return True


METHODS = {
    "getMe": get_me,
    "getUpdates": get_updates,
    "setWebhook": set_webhook,
    "deleteWebhook": delete_webhook,
    "getWebhookInfo": get_webhook_info,
    "answerCallbackQuery": answer_callback_query,
    "getChat": get_chat,
    "getChatMember": get_chat_member,
    "getChatAdministrators": get_chat_administrators,
    "leaveChat": leave_chat,
    "getFile": get_file,
    "setMyCommands": set_my_commands,
    "sendMessage": sending.send_message,
    "sendDocument": sending.send_document,
    "sendPhoto": sending.send_photo,
    "sendPoll": sending.send_poll,
    "stopPoll": sending.stop_poll,
    "editMessageText": sending.edit_message_text,
    "editMessageCaption": sending.edit_message_caption,
    "editMessageReplyMarkup": sending.edit_message_reply_markup,
    "editMessageMedia": sending.edit_message_media,
    "deleteMessage": sending.delete_message,
    "pinChatMessage": sending.pin_chat_message,
    "unpinChatMessage": sending.unpin_chat_message,
    "setMessageReaction": sending.set_message_reaction,
}


def carry_out(api, method, params):
    if method not in METHODS:
        raise Refusal(404)
    known = _parameters(METHODS[method])
    for name in params:
        require(name in known, f'unknown parameter "{name}"')
    for name, required in known.items():
        require(name in params or not required, f'parameter "{name}" is required')
    return METHODS[method](api, **params)


def _parameters(function):
    """Each name, and whether it is required."""
    known = {}
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.VAR_KEYWORD:
            known |= _parameters(sending.deliver)
        elif each.kind is each.POSITIONAL_OR_KEYWORD:
            known[each.name] = each.default is each.empty
    return known

"""The methods that send and change messages. A function's signature is the list of parameters that it takes."""

from telegram.constants import ReactionEmoji

from tests.telegram.standin.content import caption_text, keyboard, message_text
from tests.telegram.standin.errors import require
from tests.telegram.standin.markup import units
from tests.telegram.standin.objects import File, Poll

NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly the same as a current "
    "content and reply markup of the message"
)


def deliver(
    api,
    content,
    /,
    chat_id,
    message_thread_id=None,
    reply_parameters=None,
    reply_markup=None,
    disable_notification=False,
    protect_content=False,
):
    """Takes the parameters that every send shares."""
    chat = api.reach(chat_id)
    require(not message_thread_id or message_thread_id in chat.topics, "message thread not found")
    reply_to = None
    if reply_parameters:
        reply_to = chat.by_id.get(reply_parameters.get("message_id"))
        if not reply_to or reply_to.deleted:
            require(reply_parameters.get("allow_sending_without_reply"), "message to be replied not found")
            reply_to = None
    rows = keyboard(reply_markup)
    api.faults.count_message(chat)
    return chat.post(
        api.bot, topic=message_thread_id, reply_to=reply_to, keyboard=rows, silent=disable_notification, **content
    ).wire()


def send_message(api, /, text="", parse_mode=None, entities=None, link_preview_options=None, **shared):
    text, entities = message_text(text, parse_mode, entities)
    return deliver(api, {"text": text, "entities": entities}, **shared)


def send_document(
    api, /, document, caption="", parse_mode=None, caption_entities=None, disable_content_type_detection=False, **shared
):
    return deliver(api, _media(api, "document", document, caption, parse_mode, caption_entities), **shared)


def send_photo(api, /, photo, caption="", parse_mode=None, caption_entities=None, **shared):
    return deliver(api, _media(api, "photo", photo, caption, parse_mode, caption_entities), **shared)


def _media(api, kind, source, caption, parse_mode, entities):
    file = source if isinstance(source, File) else api.files.get(source)
    require(file, "wrong file identifier/HTTP URL specified")
    require(file.data, "file must be non-empty")
    require(len(file.data) <= (10 if kind == "photo" else 50) * 2**20, "file is too big")
    text, entities = caption_text(caption, parse_mode, entities)
    return {"media": kind, "file": file, "text": text, "entities": entities}


def send_poll(
    api,
    /,
    question,
    options,
    is_anonymous=True,
    type="regular",
    allows_multiple_answers=False,
    allows_revoting=True,
    allow_adding_options=False,
    is_closed=False,
    open_period=None,
    close_date=None,
    **shared,
):
    texts = [option["text"].strip() for option in options]
    require(type == "regular", "unsupported poll type specified")
    require(question.strip() and all(texts), "text must be non-empty")
    require(units(question) <= 300, "poll question length must not exceed 300")
    require(texts, "poll must have at least 1 option")
    require(len(texts) <= 12, "poll can't have more than 12 options")
    require(all(units(text) <= 100 for text in texts), "poll options length must not exceed 100")
    require(open_period is None or (5 <= open_period <= 2_628_000 and not close_date), "wrong open period specified")
    poll = Poll(question.strip(), texts, is_anonymous, allows_multiple_answers, allows_revoting, is_closed)
    return deliver(api, {"poll": poll}, **shared)


def stop_poll(api, /, chat_id, message_id, reply_markup=None):
    message = api.reach(chat_id).find(message_id, "with poll to stop")
    require(message.poll, "message is not a poll")
    require(not message.poll.closed, "poll has already been closed")
    message.keyboard = keyboard(reply_markup)
    message.poll.closed = True
    api.updates.add("poll", message.poll.wire())
    return message.poll.wire()


def edit_message_text(
    api, /, chat_id, message_id, text="", parse_mode=None, entities=None, link_preview_options=None, reply_markup=None
):
    text, entities = message_text(text, parse_mode, entities)
    message = _editable(api, chat_id, message_id)
    require(not message.media and not message.poll, "there is no text in the message to edit")
    return _edit(api, message, reply_markup, text=text, entities=entities)


def edit_message_caption(
    api, /, chat_id, message_id, caption="", parse_mode=None, caption_entities=None, reply_markup=None
):
    text, entities = caption_text(caption, parse_mode, caption_entities)
    message = _editable(api, chat_id, message_id)
    require(message.media, "there is no caption in the message to edit")
    return _edit(api, message, reply_markup, text=text, entities=entities)


def edit_message_reply_markup(api, /, chat_id, message_id, reply_markup=None):
    return _edit(api, _editable(api, chat_id, message_id), reply_markup)


def edit_message_media(api, /, chat_id, message_id, media, reply_markup=None):
    message = _editable(api, chat_id, message_id)
    require(not message.poll, "there is no media in the message to edit")
    require(media.get("type") in ("document", "photo"), "can't parse InputMedia: type is unsupported")
    words = [media.get(name) for name in ("caption", "parse_mode", "caption_entities")]
    return _edit(api, message, reply_markup, **_media(api, media["type"], media.get("media"), *words))


def _editable(api, chat_id, message_id):
    upgraded = chat_id in api.chats and api.chats[chat_id].id != chat_id
    require(not upgraded, "message to edit not found")  # a send is told the new id, but an edit is not
    message = api.reach(chat_id).find(message_id, "to edit")
    require(message.sender == api.bot and not message.service, "message can't be edited")
    return message


def _edit(api, message, reply_markup, **fields):
    """An edit that names no keyboard removes it."""
    fields["keyboard"] = keyboard(reply_markup)
    require(any(getattr(message, name) != value for name, value in fields.items()), NOT_MODIFIED)
    api.faults.count_message(api.chats[message.chat["id"]])
    message.change(**fields)
    if message.file:
        api.files[message.file.id] = message.file
    return message.wire()


def delete_message(api, /, chat_id, message_id):
    chat = api.reach(chat_id)
    message = chat.find(message_id, "to delete")
    require(message.sender == api.bot or chat.bot_has_rights, "message can't be deleted")
    message.deleted = True
    return True


def pin_chat_message(api, /, chat_id, message_id, disable_notification=False):
    chat = api.reach(chat_id)
    message = chat.find(message_id, "to pin")
    require(chat.bot_has_rights, "not enough rights to manage pinned messages in the chat")
    if message not in chat.pins:
        chat.pins.append(message)
        chat.announce(api.bot, pinned_message=message.wire(nested=True))
    return True


def unpin_chat_message(api, /, chat_id, message_id=None):
    chat = api.reach(chat_id)
    message = chat.find(message_id or max((each.id for each in chat.pinned), default=None), "to unpin")
    require(chat.bot_has_rights, "not enough rights to manage pinned messages in the chat")
    chat.pins = [each for each in chat.pins if each is not message]
    return True


def set_message_reaction(api, /, chat_id, message_id, reaction=(), is_big=False):
    message = api.reach(chat_id).find(message_id, "to react")
    require(len(reaction) <= 1, "REACTIONS_TOO_MANY")
    require(all(each.get("emoji") in list(ReactionEmoji) for each in reaction), "REACTION_INVALID")
    message.reaction = reaction[0]["emoji"] if reaction else None
    return True

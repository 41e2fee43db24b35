"""Plays a chat through the reader and the real reducer, without the store or the agents."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from astra.chats import Chat, Edit, Rules
from astra.endings import ends_at
from astra.evals.reader import labelled
from astra.events import ASTRA, Message, Person
from astra.inbox import names_astra
from astra.intents import Intent, Origin, Propose, RefusedError
from astra.members import meet
from astra.plans import Plan
from astra.reducer import apply
from astra.tools.local.reader import Context
from astra.tools.local.reader.labels import OF_PLANS, OUTPUTS
from astra.tools.local.reader.lines import Line
from astra.tools.local.reader.meaning import intents_of
from astra.tools.local.reader.thread import Thread

LONDON = ZoneInfo("Europe/London")
REMEMBERED = 30


class Player:
    def __init__(
        self, now: datetime, read: Callable[[Message, Context], list[Intent]], zone: ZoneInfo = LONDON
    ) -> None:
        self.edit = Edit(Chat(id="chat"), now, Rules(zone, timedelta(0), keyless=True))
        self.read = read
        self.messages: list[Message] = []
        self.plans: list[Plan] = []
        """Ended ones too."""

    def hear(self, message: Message) -> list[Intent]:
        chat, self.edit.now = self.edit.chat, message.at
        chat.plans = [plan for plan in chat.plans if ends_at(self.edit, plan) > self.edit.wall]
        if message.author.id != ASTRA:
            meet(chat, message.author)
        context = Context(
            self.edit.zone,
            sorted((plan for plan in chat.plans if not plan.cancelled), key=lambda plan: plan.touched),
            self.messages[-REMEMBERED:],
            {who: member.name for who, member in chat.members.items()},
            [plan for plan in chat.plans if plan.cancelled],
        )
        intents = self.read(message, context)
        for intent in intents:
            with suppress(RefusedError):
                plan = apply(self.edit, intent, Origin.of(message, "local"))
                self.plans += [plan] if plan and isinstance(intent, Propose) else []
        self.messages.append(message)
        return intents


def messages_of(chat: labelled.Chat) -> list[Message]:
    def to_astra(line: labelled.Line) -> bool:
        quotes_astra = line.reply_to is not None and chat.lines[line.reply_to].author == "Astra"
        return line.author != "Astra" and (quotes_astra or names_astra(line.text))

    return [
        Message(
            id=str(index),
            at=line.at.replace(tzinfo=LONDON),
            author=Person(id=line.author.lower(), name=line.author),
            text=line.text,
            reply_to=None if line.reply_to is None else str(line.reply_to),
            to_astra=to_astra(line),
        )
        for index, line in enumerate(chat.lines)
    ]


def as_labelled(line: labelled.Line) -> Line:
    """What a faultless network would make of the line."""
    acts = line.acts | ({"about_plan"} if line.acts & set(OF_PLANS) else set())
    return Line(line.text, {name: float(name in acts) for name in OUTPUTS}, line.spans)


def play_labels(chat: labelled.Chat, watch: Callable[[Thread], object] = id) -> Player:
    """The chat as it goes when its labels stand in for the network. `watch` sees each message before it counts."""

    def read(message: Message, context: Context) -> list[Intent]:
        thread = Thread(message, context, lambda each, _: as_labelled(chat.lines[int(each.id)]))
        watch(thread)
        return intents_of(thread) if message.author.id != ASTRA else []

    player = Player(chat.start.replace(tzinfo=LONDON), read)
    for message in messages_of(chat):
        player.hear(message)
    return player

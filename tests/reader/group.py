"""Plays typed lines through the reader and the real reducer."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from astra.chats import Chat, Edit, Rules
from astra.events import Message, Person
from astra.intents import Origin, RefusedError
from astra.members import meet
from astra.reducer import apply
from astra.tools.local.reader import Context, read, worth_reading

LONDON = ZoneInfo("Europe/London")
MONDAY = datetime(2027, 3, 1, 18, tzinfo=LONDON)


class Group:
    def __init__(self, *lines, now=MONDAY):
        self.edit = Edit(Chat(id="chat"), now, Rules(LONDON, timedelta(0), keyless=True))
        self.messages = []
        self.say(*lines)

    def wait(self, **length):
        self.edit.now += timedelta(**length)
        return self

    def say(self, *lines):
        """The intents of the last line."""
        intents = []
        for line in lines:
            name, text = line.split(": ", 1)
            chat, now = self.edit.chat, self.wait(minutes=1).edit.now
            to_astra = bool(re.search(r"\bastra\b", text, re.IGNORECASE))
            author = Person(id=name.lower(), name=name)
            message = Message(id=str(len(self.messages)), at=now, author=author, text=text, to_astra=to_astra)
            meet(chat, author)
            live = sorted((plan for plan in chat.plans if not plan.cancelled), key=lambda plan: plan.touched)
            context = Context(LONDON, live, self.messages, {who: each.name for who, each in chat.members.items()})
            intents = read(message, context) if worth_reading(message, context) else []
            for intent in intents:
                with suppress(RefusedError):
                    apply(self.edit, intent, Origin(author.id, message.id, "local", to_astra=to_astra))
            self.messages.append(message)
        return intents

    @property
    def cards(self):
        return [plan for plan in self.edit.chat.plans if plan.carded]

    @property
    def plan(self):
        (plan,) = self.cards
        return plan

    @property
    def summary(self):
        return [(plan.venue, plan.start and f"{plan.start:%a %H:%M}", plan.party) for plan in self.cards]

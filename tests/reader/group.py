"""Plays lines through the reader and the real reducer."""

from datetime import datetime, timedelta

from astra.evals.reader import labelled
from astra.evals.reader.play import LONDON, Player, play_labels
from astra.events import Message, Person
from astra.inbox import names_astra
from astra.tools.local.reader import read, worth_reading

MONDAY = datetime(2027, 3, 1, 18, tzinfo=LONDON)


class Cards:
    player: Player

    @property
    def cards(self):
        return [plan for plan in self.player.plans if plan.carded]

    @property
    def plan(self):
        (plan,) = self.cards
        return plan

    @property
    def summary(self):
        return [(plan.venue, plan.start and f"{plan.start:%a %H:%M}", plan.party) for plan in self.cards]


class Group(Cards):
    """Typed lines, read by the network."""

    def __init__(self, *lines, now=MONDAY):
        self.now = now
        self.player = Player(now, lambda *heard: read(*heard) if worth_reading(*heard) else [])
        self.say(*lines)

    def wait(self, **length):
        self.now += timedelta(**length)
        return self

    def say(self, *lines, **more):
        """The intents of the last line."""
        intents = []
        for line in lines:
            name, text = line.split(": ", 1)
            id, author = str(len(self.player.messages)), Person(id=name.lower(), name=name)
            values = {"id": id, "at": self.wait(minutes=1).now, "to_astra": names_astra(text)} | more
            intents = self.player.hear(Message(author=author, text=text, **values))
        return intents


class Labelled(Cards):
    """Labelled lines, whose labels stand in for the network."""

    def __init__(self, *rows):
        chat = labelled.Chat("test", MONDAY.replace(tzinfo=None))
        for row in rows:
            chat.lines.append(labelled.read_line(chat, row))
        self.player = play_labels(chat)

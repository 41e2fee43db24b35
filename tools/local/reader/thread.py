"""Where a message stands in the talk: which plan it is about, and what came before it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from astra.events import ASTRA, Message
from astra.plans import Plan
from astra.tools.local.reader.choosing import choose
from astra.tools.local.reader.context import Context
from astra.tools.local.reader.cues import WINDOW
from astra.tools.local.reader.lines import Line
from astra.tools.local.reader.network import judge

ONE_EXCHANGE = timedelta(minutes=30)
ONE_DAY = timedelta(days=1)


@dataclass
class Thread:
    message: Message
    context: Context
    judge: Callable[[Message, Context], Line] = judge
    """The network, or the labels when the code after it is being checked."""

    @property
    def speaker(self) -> str:
        return self.message.author.id

    @property
    def now(self) -> datetime:
        return self.context.time_of(self.message)

    @cached_property
    def line(self) -> Line:
        return self.judge(self.message, self.context)

    def earlier(self, within: timedelta) -> Iterator["Thread"]:
        """The members' last messages, newest first, read as if no plan were known."""
        recent = self.context.recent
        for index in reversed(range(max(0, len(recent) - WINDOW), len(recent))):
            message = recent[index]
            if message.author.id != ASTRA and not message.forwarded and self.message.at - message.at <= within:
                yield Thread(message, replace(self.context, recent=recent[:index], plans=()), self.judge)

    def messages_since(self, source: str) -> int | None:
        """How many messages lie between that one and this, if it is recent."""
        ids = [message.id for message in reversed(self.context.recent)]
        return ids.index(source) if source in ids else None

    @cached_property
    def plan(self) -> Plan | None:
        """The live plan that the message is about. The last words on one that is called off are about no other."""
        plans = self.context.plans
        if plans:
            just_off = [plan for plan in self.context.called_off if self.message.at - plan.touched < ONE_EXCHANGE]
            plans = sorted([*plans, *just_off], key=lambda plan: plan.touched)
        if len(plans) < 2:
            return next(iter(plans), None)
        chosen = choose(self.message, self.line, replace(self.context, plans=plans))
        return None if chosen.cancelled else chosen

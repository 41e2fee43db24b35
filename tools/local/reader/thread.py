"""Where a message stands in the talk: which plan it is about, and what it answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice

from astra.events import ASTRA, Message
from astra.plans import Fields, Plan
from astra.posts import plan_of
from astra.tools.local.reader.acts import IDLE, SHAPING
from astra.tools.local.reader.context import Context
from astra.tools.local.reader.lines import Line, read_line, same_place

LOOK_BACK = 12
"""Messages. A bare "yes" does not reach further than this."""
ONE_EXCHANGE = timedelta(minutes=30)
ONE_DAY = timedelta(days=1)


def cited(plan: Plan) -> set[str]:
    """The ids of the messages that shaped the plan."""
    ids = {source for sources in plan.sources.values() for source in sources}
    return (
        ids
        | ({plan.proposal} if plan.proposal else set())
        | {reply.source for reply in plan.replies.values()}
        | ({plan.suggestion.source} if plan.suggestion else set())
    )


@dataclass
class Thread:
    message: Message
    context: Context

    @property
    def speaker(self) -> str:
        return self.message.author.id

    @property
    def now(self) -> datetime:
        return self.message.at.astimezone(self.context.zone)

    @cached_property
    def line(self) -> Line:
        return read_line(self.message.text, self.context)

    def earlier(self) -> Iterator[tuple[Message, Line]]:
        """The members' last messages, newest first."""
        for message in reversed(self.context.recent[-LOOK_BACK:]):
            if message.author.id != ASTRA:
                yield message, read_line(message.text, self.context)

    @cached_property
    def quoted(self) -> Message | None:
        return next((message for message in self.context.recent if message.id == self.message.reply_to), None)

    @cached_property
    def plan(self) -> Plan | None:
        """The plan that the message names or replies to, or else the one that was last talked about."""
        return max(reversed(self.context.plans), key=self._fit, default=None)

    def _fit(self, plan: Plan) -> float:
        said = self.line.fields(self.now, plan)
        fit = self._overlap(self.line, plan) + 2.5 * (plan.carded or plan.invites)
        fit += 3 * (plan.topic == self.message.topic)
        if self._replies_to(plan):
            fit += 4
        elif self.quoted:
            fit += self._overlap(read_line(self.quoted.text, self.context), plan)
        if plan is self.context.plans[-1] and self.now - plan.touched < ONE_EXCHANGE:
            fit += 1 if plan.carded or plan.invites else 2.5
        for message, line in islice(self.earlier(), 2):
            if self.now - message.at < ONE_EXCHANGE and message.at > self.context.plans[-1].touched:
                fit += self._overlap(line, plan) / 3
        if self.line.act in ("leave", "guest") and self.speaker in plan.who("in"):
            fit += 0.5
        if said.url and plan.venue and not plan.url:
            fit += 0.5
        return fit

    def _replies_to(self, plan: Plan) -> bool:
        return self.message.reply_to in cited(plan) or plan_of(self.message.reply_to) == plan.id

    def _overlap(self, line: Line, plan: Plan) -> int:
        said = line.fields(self.now, plan)
        # Read against a plan, "friday" is the Friday of its week, so a match here is by weekday.
        same_day = said.day is not None and said.day == plan.day
        same_venue = any(same_place(name, plan.venue) for name in line.named("venue"))
        same_activity = bool(plan.activity and f" {plan.activity}" in f" {line.text.lower()}")
        return 2 * same_day + 3 * same_venue + 3 * same_activity + (said.at is not None and said.at == plan.at)

    @cached_property
    def names_plan(self) -> bool:
        return bool(self.plan and (self._overlap(self.line, self.plan) or self._replies_to(self.plan)))

    @cached_property
    def prompt(self) -> tuple[Message, Line] | None:
        """The message that a bare yes or no answers: the one quoted, or the last that another put to the group."""
        if self.quoted and self.quoted.author.id != ASTRA:
            return self.quoted, read_line(self.quoted.text, self.context)
        shaped = cited(self.plan) if self.plan else set()
        for distance, (message, line) in enumerate(self.earlier()):
            if message.author.id == self.speaker:
                continue
            if line.act in (*SHAPING, "ask", "ask_off") or (message.id in shaped and line.act in (*IDLE, "object")):
                return message, line
            if self._asks_aside(message, line, distance):
                return message, line
        return None

    def _asks_aside(self, message: Message, line: Line, distance: int) -> bool:
        asks = line.act == "question" or (line.act in IDLE and message.text.rstrip().endswith("?"))
        asked = {name.casefold() for name in line.named("person")}
        for_speaker = not asked or self.message.author.name.casefold().partition(" ")[0] in asked
        return asks and for_speaker and (distance == 0 or (distance < 3 and self.now - message.at < ONE_EXCHANGE))

    @cached_property
    def answers_aside(self) -> bool:
        """Whether the talk has turned to something else, which a short answer would be about."""
        if self.names_plan or self.message.to_astra or self.prompt is None:
            return False
        message, line = self.prompt
        return line.act in IDLE and not (self.plan and message.id in cited(self.plan))

    @cached_property
    def on_topic(self) -> bool:
        """Whether words that name no plan, such as "yes" or "8?", can be taken as being about it."""
        if self.plan is None or self.answers_aside:
            return False
        if self.names_plan or self.message.to_astra:
            return True
        if self.context.recent and self.context.recent[-1].author.id == ASTRA:
            return True
        since = [message for message in self.context.recent if message.at > self.plan.touched]
        if self.prompt and self.now - self.prompt[0].at < ONE_EXCHANGE:
            return True
        return len(since) < (8 if self.now - self.plan.touched < ONE_DAY else 2)


def differences(said: Fields, plan: Plan) -> Fields:
    """What the line gives that the plan does not already have."""
    venue = None if same_place(said.venue, plan.venue) else said.venue
    return Fields(
        activity=said.activity if plan.activity is None else None,
        venue=venue,
        url=said.url if venue or said.url != plan.url else None,
        day=said.day if said.day != plan.day else None,
        at=said.at if said.at != plan.at else None,
        party=said.party if said.party != plan.party else None,
    )

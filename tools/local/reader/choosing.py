"""Which of several live plans a message is about."""

from datetime import timedelta

from astra.events import Message
from astra.plans import Plan
from astra.posts import plan_of
from astra.tools.local.encoder import embed
from astra.tools.local.reader.context import Context, cited, first_name
from astra.tools.local.reader.cues import words_of
from astra.tools.local.reader.lines import Line, compare, held, same_place

_FRESH = timedelta(hours=2)
_SOON = timedelta(hours=30)


def _pointers(message: Message, line: Line, plan: Plan, context: Context) -> dict[str, float]:
    """How the words point at the plan."""
    now, words = context.time_of(message), words_of(line.text)
    mentions = [line.fields(now, plan), *line.ruled_out(now, plan)]
    same = {name for each in mentions for name in compare(each, held(plan))[0]}
    if plan.suggestion:
        same |= compare(mentions[0], plan.suggestion.fields)[0]
    proposal = next((each.text for each in context.recent if each.id == plan.proposal), "")
    echoes = {word for word in words & words_of(f"{proposal} {plan.venue or ''}") if len(word) > 3}
    meant, about = embed([line.text, f"{plan.activity or ''} {plan.venue or ''}"])
    return {
        "venue": "venue" in same or any(same_place(name, plan.venue) for name in line.named("a")),
        "activity": bool(words & words_of(plan.activity or "")),
        "day": "day" in same,
        "day in passing": plan.day is not None and line.resolve(line.text, now, plan).day == plan.day,
        "time": "at" in same,
        "echoes": min(2, len(echoes)),
        "proposer's": f"{first_name(context.members.get(plan.proposer, ''))}s" in words,
        "likeness": float(meant @ about),
    }


def signs(message: Message, line: Line, plan: Plan, context: Context) -> dict[str, float]:
    reply = plan.replies.get(message.author.id)
    answer = reply.answer if reply else None
    ahead = plan.start - context.time_of(message).replace(tzinfo=None) if plan.start else timedelta.max
    latest = plan is context.plans[-1]
    return _pointers(message, line, plan, context) | {
        "replied to": message.reply_to in cited(plan) or plan_of(message.reply_to) == plan.id,
        "latest": latest,
        "just discussed": latest and message.at - plan.touched < _FRESH,
        "soon": ahead < _SOON,
        "begun": ahead < timedelta(0),
        "first yes": line.chance("in") * (answer is None),
        "first no": line.chance("out", "maybe") * (answer is None),
        "same answer": line.chance(answer) if answer else 0,
        "settles a maybe": line.chance("in", "out") * (answer == "maybe"),
        "takes part": (answer == "in") * (1 - line.chance("in")),
        "answers a suggestion": line.chance("accept", "reject") * (plan.suggestion is not None),
        "drops a guest": bool(reply and reply.guests and (line.named("xg") or line.does("alone"))),
        "proposer decides": line.chance("cancel", "set", "booked") * (message.author.id == plan.proposer),
        "fills a gap": bool(line.fields(context.time_of(message)).given - held(plan).given - {"party", "url"}),
        "called off too": line.chance("cancel") * plan.cancelled,
        "same topic": plan.topic == message.topic,
        "passing idea": not (plan.carded or plan.invites),
    }


# Set by hand, near to a logistic regression on the training chats' labels.
WEIGHTS: dict[str, float] = {
    "venue": 3.5,
    "activity": 3.5,
    "day": 3.5,
    "day in passing": 1.5,
    "time": 0.5,
    "echoes": 1.5,
    "proposer's": 1,
    "likeness": 5,
    "replied to": 5,
    "latest": 0.5,
    "just discussed": 1.75,
    "soon": 2,
    "begun": -1.5,
    "first yes": 3.5,
    "first no": 3,
    "same answer": -1,
    "settles a maybe": 1.5,
    "takes part": 0.5,
    "answers a suggestion": 2.5,
    "drops a guest": 2.5,
    "proposer decides": 1.5,
    "fills a gap": 1,
    "called off too": 4,
    "same topic": 7,
    "passing idea": -5,
}


def choose(message: Message, line: Line, context: Context) -> Plan:
    def fit(plan: Plan) -> float:
        return sum(WEIGHTS[name] * value for name, value in signs(message, line, plan, context).items())

    return max(reversed(context.plans), key=fit)

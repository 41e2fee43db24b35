"""What a chat is owed once Astra has been away, and has taken in all that waited."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from astra.cards import card_key, decision_key
from astra.chats import Chat, Edit
from astra.reconcile import OBJECTION_WINDOW
from astra.wording import describe_start

DORMANT_AFTER = timedelta(days=14)


@dataclass(frozen=True)
class Absence:
    since: datetime
    lost_taps: bool
    lost_messages: bool
    """Whether it lasted longer than the channel keeps these."""

    def concerns(self, chat: Chat) -> bool:
        return bool(chat.plans) or chat.has_unread or self.wants_telling(chat)

    def wants_telling(self, chat: Chat) -> bool:
        lively = bool(chat.shown) or (chat.last_heard is not None and self.since - chat.last_heard < DORMANT_AFTER)
        return self.lost_messages and lively and not chat.muted and chat.told_of_absence != self.since


def resume(edit: Edit, absence: Absence) -> None:
    span = f"{describe_start(edit.wall_at(absence.since), edit.wall)} to {describe_start(edit.wall, edit.wall)}"
    if edit.chat.unread_since:  # the clock may have gone back
        edit.chat.unread_since = min(edit.chat.unread_since, edit.now)
    for plan in edit.chat.plans:
        plan.touched = min(plan.touched, edit.now)
        if plan.offer and plan.offer.goes_ahead_at:
            plan.offer.goes_ahead_at = edit.now + OBJECTION_WINDOW
            if edit.now - absence.since > OBJECTION_WINDOW:  # the announcement is stale, so it is made again
                edit.close(decision_key(plan), "I was away, so I did not go ahead.")
                plan.asked_on_card = None
        if absence.lost_taps and card_key(plan) in edit.chat.shown:
            plan.notice = f"I was offline from {span}. If you tapped a button then, tap it again."
    if absence.wants_telling(edit.chat):
        edit.chat.told_of_absence = absence.since
        edit.say(
            "problem", f"I was offline from {span}, and may have missed messages. If a plan changed, say so again."
        )

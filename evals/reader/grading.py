"""Compares the cards that a chat ended with against its labels."""

import re
from collections import Counter

from astra.evals.reader.corpora import Row

FIELDS = ("status", "venue", "start", "party_size")


def _plain(value: object) -> str:
    return re.sub(r"^the |\W", "", str(value).casefold())


def right_fields(expected: Row, found: Row) -> list[str]:
    """Case, punctuation and a leading "the" do not count. A cancelled plan is labelled with its status alone."""
    if expected["status"] == "cancelled":
        return list(FIELDS) if found["status"] == "cancelled" else []
    return [name for name in FIELDS if _plain(expected[name]) == _plain(found[name])]


def taps_to_mend(expected: Row, found: Row) -> int:
    """One for each person who is wrongly in or out, and one for each guest too many or too few."""
    if expected["status"] == "cancelled" or "going" not in expected:
        return 0
    should, does = set(expected["going"]), set(found["going"])
    guests = (expected["party_size"] - len(should)) - (found["party_size"] - len(does))
    return len(should ^ does) + abs(int(guests))


def grade(expected: list[Row], cards: list[Row]) -> Counter[str]:
    """Each plan is paired with one card, the closest pairs first."""
    tally = Counter({"chats": 1, "plans": len(expected)})
    plans, cards = list(expected), list(cards)
    while plans and cards:
        pairs = ((plan, card) for plan in plans for card in cards)
        plan, card = max(pairs, key=lambda pair: len(right_fields(*pair)))
        plans.remove(plan)
        cards.remove(card)
        right = right_fields(plan, card)
        by_taps = {"venue", "start"} <= set(right) and (plan["status"] == "cancelled") == (
            card["status"] == "cancelled"
        )
        tally.update([*right, *(["plans right"] if len(right) == len(FIELDS) else [])])
        tally.update({"mended by taps": int(by_taps), "taps": taps_to_mend(plan, card) if by_taps else 0})
    tally["extra cards"] = len(cards)
    tally["chats right"] = int(tally["plans right"] == len(expected) and not cards)
    if not expected:
        tally.update({"chats without a plan": 1, "of those, carded": int(bool(cards))})
    return tally

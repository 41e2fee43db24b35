"""What a remark denies, and whether a fact is on that matter. A verb in common proves nothing."""

import re

from astra.memory.documents import Fact
from astra.memory.needs import avoids_a_food, needs_of, subjects_of
from astra.memory.words import NEGATED_VERB, terms_of
from astra.tools.memory.filer import FOOD

_DENIED = re.compile(rf"(?:\b(?:not|never|no longer)\b|{NEGATED_VERB})([^,.;!]*)", re.IGNORECASE)
_WORDS_OF_CORRECTING = """wrong true right correct mistake say said mean meant serious joke joking kidding actually
really even anymore longer thing bit quite way btw"""
_WORDS_OF_STATING = "eat touch drink allergic allergy intolerant like love hate live work play go get got"
_CORRECTING = frozenset(terms_of(_WORDS_OF_CORRECTING))
_STATING = frozenset(terms_of(_WORDS_OF_STATING))


def denied_in(text: str) -> str:
    return " ".join(_DENIED.findall(text))


def denies(text: str) -> bool:
    return bool(_DENIED.search(text))


def content_of(text: str) -> set[str]:
    return set(terms_of(text)) - _CORRECTING


def _matter(text: str) -> set[str]:
    return content_of(text) - _STATING


def _stated(fact: Fact) -> str:
    return fact.clause or fact.text


def _fit(fact: Fact, words: str) -> int:
    """A need goes only when all of it is named: taking back celery must not take walnuts along."""
    if fact.topic in FOOD and (had := subjects_of(fact.text if fact.topic == "allergy" else _stated(fact))):
        return len(had) if had <= subjects_of(words) else 0
    named = _matter(words) if _matter(words) or fact.topic in FOOD else content_of(words)
    return len(named & content_of(_stated(fact)))


def fact_meant(facts: list[Fact], remark: str, *, or_named: bool = False) -> Fact | None:
    """The one fact that the remark denies, or None if none fits or two tie."""
    words = denied_in(remark) or (remark if or_named else "")
    open_to_it = (fact for fact in facts if fact.topic not in FOOD or not avoids_a_food(remark))
    scored = sorted(((_fit(fact, words), fact) for fact in open_to_it), key=lambda pair: -pair[0])
    if not scored or not scored[0][0] or (len(scored) > 1 and scored[1][0] == scored[0][0]):
        return None
    return scored[0][1]


def restates(text: str, fact: Fact) -> bool:
    """Whether the words state a need that the fact holds."""
    needs = needs_of(fact.model_copy(update={"text": text, "clause": None})) if fact.topic in FOOD else []
    return any(_matter(need) & _matter(" ".join(needs_of(fact))) for need in needs)


def is_wrong_too(earlier: Fact, wrong: Fact, remark: str) -> bool:
    """Whether the fact that a wrong one replaced is another wording of what the remark takes back."""
    old, new, named = _matter(_stated(earlier)), _matter(_stated(wrong)), _matter(denied_in(remark))
    if wrong.topic in FOOD and needs_of(wrong):
        return set(needs_of(earlier)) == set(needs_of(wrong))
    if earlier.topic != wrong.topic or denies(_stated(earlier)) != denies(_stated(wrong)) or wrong.topic in FOOD:
        return False
    return bool(named & old) if named & new else old <= new or new <= old

"""The local tier's reading of feedback."""

import re

from astra.agents.feedback.case import Case, Verdict
from astra.agents.feedback.matters import content_of, denied_in, denies, fact_meant
from astra.memory.needs import subjects_of
from astra.memory.words import terms_of
from astra.tools.memory.filer import supersedes
from astra.tools.memory.requests import request_in, without_address
from astra.tools.memory.statements import ONE_AT_A_TIME, likeliest_topic, statements_in

_OF_ONESELF = re.compile(r"\b(?:i|im|ive|my|we|our)\b.*", re.IGNORECASE | re.DOTALL)
_ONCE_TRUE = re.compile(r"\b(?:any ?more|no longer|out of date|outdated|used to|these days|moved)\b", re.IGNORECASE)
FEWEST_TERMS_THAT_NAME_A_FACT = 3


def _shared(one: str, other: str) -> int:
    return len(set(terms_of(one)) & set(terms_of(other)))


def _wrong(case: Case, words: str) -> Verdict:
    statements = statements_in(words)
    stated = next((one for one in statements if one.kind != "ended" and not _is_denial(one.clause, case)), None)
    wrong = [fact for fact in case.facts if any(supersedes(one, fact) for one in statements)]
    # Words about oneself that object to nothing may be a fact that the heads have missed.
    objects = not _OF_ONESELF.search(words) or denies(words) or request_in(words) == "wrong"
    if not wrong:
        meant = fact_meant(case.facts, words, or_named=objects and not stated)
        same_topic = [fact for fact in case.facts if stated and fact.topic == stated.topic in ONE_AT_A_TIME]
        wrong = [meant] if meant else same_topic
    names_nothing = not (statements or subjects_of(words) or content_of(denied_in(words)))
    if not wrong and objects and names_nothing and len(terms_of(words)) < FEWEST_TERMS_THAT_NAME_A_FACT:
        wrong = sorted((fact for fact in case.facts if case.latest.intersection(fact.sources)), key=lambda f: f.id)[-1:]
    if not wrong and not stated:
        return Verdict(kind="unclear")
    verdict = Verdict(
        kind="outdated" if _ONCE_TRUE.search(words) else "wrong", wrong_facts=[fact.id for fact in wrong], lesson=words
    )
    return verdict.model_copy(update={"text": stated.clause, "topic": stated.topic}) if stated else verdict


def _is_denial(clause: str, case: Case) -> bool:
    """ "I don't drive" states a fact, but "I don't live in Leeds" only denies one that is filed."""
    meant = fact_meant(case.facts, clause)
    return meant is not None and not denies(meant.clause or meant.text)


def _missed(case: Case, words: str) -> Verdict:
    if not (found := _OF_ONESELF.search(words)):
        return Verdict(kind="unclear")
    text = found[0].strip()
    shared, number = max(((_shared(text, said.text), n) for n, said in enumerate(case.messages, 1)), default=(0, 0))
    others = (fact for fact in case.facts if terms_of(fact.text) != terms_of(text))
    outdated = [fact.id for fact in others if any(supersedes(one, fact) for one in statements_in(text))]
    message = number if 2 * shared > len(terms_of(text)) else None
    return Verdict(
        kind="missed", wrong_facts=outdated, text=text, topic=likeliest_topic(text), message=message, lesson=words
    )


def judge(case: Case) -> Verdict:
    words = without_address(case.remark.text)
    match request_in(words):
        case "quieter" | "louder" as wish:
            return Verdict(kind=wish, text=f"They said: “{words}”")
        case "missed":
            return _missed(case, words)
        case None if any(one.kind != "ended" for one in statements_in(words)) and not denies(words):
            return _missed(case, words)
        case _:
            return _wrong(case, words)

"""The local tier's writer: it files clear statements in their own words, and retires what they supersede."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from astra.memory.documents import GROUP, LONGEST_FACT, Amendment, Document, Documents, Fact, Topic, UnfoundedError
from astra.memory.examples import Example
from astra.memory.log import Said
from astra.memory.needs import RIVAL_DIETS, avoids_a_food, disowns_a_need, subjects_of
from astra.memory.words import STOP_WORDS, terms_of, words_of
from astra.tools.local.encoder import embed
from astra.tools.memory.heads import plain
from astra.tools.memory.statements import (
    CLEAR,
    ONE_AT_A_TIME,
    Statement,
    clauses_of,
    is_of_oneself,
    kindred,
    likeliest_topic,
)

MANY: tuple[Topic, ...] = ("health", "family", "pet")
FOOD: tuple[Topic, ...] = ("allergy", "diet")
TASTE: tuple[Topic, ...] = ("like", "dislike")

SAME_THING = 0.9
SAME_MATTER = 0.6
LIKE_AN_EXAMPLE = 0.75
"""Cosines."""
ENOUGH_TO_DISPLACE = {"news": 0.22, "ended": 0.34, "fact": 0.5}
"""People tell of a move or a new job in few words, since friends know the old one. So less is asked of news."""
_LEAVING = "left|leaving|quit|from|out of|escaped|goodbye|bye bye|bye|farewell|rip|no more|done with|not"


def likeness(one: str, other: str) -> float:
    vectors = embed([plain(one), plain(other)])
    return float(vectors[0] @ vectors[1])


def nearest_examples(examples: Sequence[Example], texts: Sequence[str], most: int) -> list[Example]:
    if len(examples) <= most:
        return list(examples)
    nearness = (embed([one.said for one in examples]) @ embed(texts).T).max(axis=1)
    return [examples[place] for place in nearness.argsort()[::-1][:most]]


def supersedes(statement: Statement, fact: Fact) -> bool:
    """Only a fact on the same matter gives way. One allergy never retires another."""
    old, new = fact.clause or fact.text, statement.clause
    if not kindred(statement.topic, fact.topic):
        return False
    if fact.topic in FOOD:
        had, has = subjects_of(fact.text), subjects_of(new)
        if statement.kind == "ended" and fact.topic == "allergy":
            return bool(had) and had <= has and disowns_a_need(new)  # a mistake here could hurt someone
        if statement.kind == "ended":
            return bool(subjects_of(old)) and subjects_of(old) <= has
        kept = has - {"meat"} if avoids_a_food(new) else has  # a vegan who eats no meat is still a vegan
        rival = statement.topic == fact.topic == "diet" and kept & RIVAL_DIETS and subjects_of(old) <= RIVAL_DIETS
        return bool(had) and statement.topic == fact.topic and (had <= has or bool(rival and subjects_of(old)))
    if statement.kind == "ended":
        return bool(set(terms_of(old)) & set(terms_of(new))) or likeness(old, new) > SAME_MATTER
    if fact.topic in TASTE and fact.topic != statement.topic:
        return bool(set(terms_of(old)[1:]) & set(terms_of(new)[-1:]))
    if fact.topic in ONE_AT_A_TIME and (fact.topic == statement.topic or statement.kind == "news"):
        return True
    if statement.kind == "news" and fact.topic in ("transport", "partner", "drink", "study"):
        return True
    return likeness(old, new) > (SAME_MATTER if statement.kind == "news" and fact.topic not in MANY else SAME_THING)


def _is_clear(statement: Statement, document: Document) -> bool:
    if statement.topic in ONE_AT_A_TIME and any(kindred(statement.topic, fact.topic) for fact in document.facts):
        return statement.chance >= ENOUGH_TO_DISPLACE[statement.kind]
    return statement.chance >= CLEAR


def _guided(
    said: Said, statements: Sequence[Statement], examples: Sequence[Example], document: Document
) -> list[Statement]:
    """What people have marked wrong is not filed again, and what they said was missed is."""

    # Another person may truly say what one said in jest, so only their own feedback silences them.
    wrong = [one.said for one in examples if one.verdict == "wrong" and one.by == said.author]
    wanted = [one.said for one in examples if one.verdict == "missed"]

    def is_like(text: str, others: list[str]) -> bool:
        return any(likeness(text, other) > LIKE_AN_EXAMPLE for other in others)

    if clear := [one for one in statements if _is_clear(one, document)]:
        return [one for one in clear if one.kind == "ended" or not is_like(one.clause, wrong)]
    for sentence, clause in clauses_of(said.text) if wanted else ():
        if is_like(clause, wanted) and is_of_oneself(clause):
            return [Statement("fact", likeliest_topic(clause), sentence, clause, CLEAR)]
    return []


def _without_the_old(text: str, retired: Sequence[Fact]) -> str:
    """ "Moved from Otley to Ilkley" would leave the old home in the document."""
    old = {word for fact in retired if fact.topic in ONE_AT_A_TIME for word in words_of(fact.text)} - STOP_WORDS
    names = "|".join(map(re.escape, sorted(old)))
    return re.sub(rf"(?i)\b(?:{_LEAVING})(?: the| my)?(?: (?:{names})\b)+", "…", text) if old else text


def _amendments(said: Said, statement: Statement, document: Document) -> Iterator[Amendment]:
    owner, sources = GROUP if statement.topic == "custom" else said.person, [said.key]
    rivals = [fact for fact in document.facts if said.key not in fact.sources and supersedes(statement, fact)]
    if any(fact.at > said.at for fact in rivals):
        return  # an older export, imported after what superseded it
    # "I don't drive any more" is worth knowing even if nothing on file said that they did.
    if statement.kind != "ended" or (statement.topic == "transport" and not rivals):
        text = statement.sentence if len(statement.sentence) <= LONGEST_FACT else statement.clause
        text, clause = (_without_the_old(words, rivals) for words in (text, statement.clause))
        retires = rivals.pop().id if rivals else None
        why = "They have since said this." if retires else "They said so."
        yield Amendment(owner, sources, why, retires, text, statement.topic, clause)
    for fact in rivals:
        yield Amendment(owner, sources, "They have since said otherwise.", fact.id)


def file_statements(
    documents: Documents, read: Sequence[tuple[Said, Sequence[Statement]]], examples: Sequence[Example]
) -> None:
    for said, found in read:
        statements = _guided(said, found, examples, documents.of(said.person))
        for statement in statements:
            # Two facts in one sentence are filed apart, so that either can change alone.
            if sum(other.sentence == statement.sentence for other in statements) > 1:
                statement = replace(statement, sentence=statement.clause)
            document = documents.of(GROUP if statement.topic == "custom" else said.person)
            for amendment in list(_amendments(said, statement, document)):
                with suppress(UnfoundedError):  # they have said it before
                    documents.amend(amendment, {said.key: said})

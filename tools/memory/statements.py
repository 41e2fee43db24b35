"""Finds what a message clearly says about its own author, with no model but MiniLM."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Literal, cast

from astra.memory.documents import Topic
from astra.memory.needs import disowns_a_need, subjects_of
from astra.memory.words import words_of
from astra.tools.local.encoder import Vectors
from astra.tools.memory.heads import features_of, likeliest, load_head, word_features

Kind = Literal["fact", "news", "ended"]
KINDS: tuple[Kind, ...] = ("fact", "news", "ended")

NOT_FACTS = ("chatter", "passing", "someone_else", "joke")
ONE_AT_A_TIME: tuple[Topic, ...] = ("home", "employer", "job", "birthday")
KINDRED: tuple[tuple[Topic, ...], ...] = (("employer", "job"), ("allergy", "diet"), ("like", "dislike"))

WORTH_A_LOOK = 0.1
"""A head over words alone spares many clauses the encoder, which is a hundred times slower."""
A_HINT = 0.12
CLEAR = 0.22
LONGEST_PLAIN_CLAUSE = 6
MOST_CLAUSES = 12

SUBJECTS = frozenset(("i", "im", "ive", "my", "we", "our"))
_ONESELF = SUBJECTS | {"me", "mine"}
_OTHERS = frozenset(("you", "u", "your", "youre", "ur", "he", "hes", "his", "she", "shes", "her", "they", "their"))
_SOMEONE_IS = re.compile(r"\w \w+ (?:is|has) an? ", re.IGNORECASE)
_GIVES_UP_A_FOOD = re.compile(r"(?:not|n['’]?t|no longer|stopped|quit|up) (?:eat|touch)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\s*\n\s*")
_CLAUSE_END = re.compile(r"[,;:]\s+|\s+[-–—]+\s+|\s+(?=(?:but|because|cos|coz|cuz|bc)\s)", re.IGNORECASE)
_RUN_ON = re.compile(r"\s+(?:so|and|since|before|which|as)\s+(?=\S+\s)", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    kind: Kind
    topic: Topic
    sentence: str
    clause: str
    chance: float


def clauses_of(text: str) -> list[tuple[str, str]]:
    """Each clause, after the sentence that holds it."""
    sentences = _SENTENCE_END.split(text.strip())
    return [(sentence, clause) for sentence in sentences for clause in _CLAUSE_END.split(sentence) if words_of(clause)]


def readings_of(clause: str) -> list[str]:
    """People run clauses on without a comma, and a fact drowns in a long one."""
    parts = [part for part in _RUN_ON.split(clause) if len(part.split()) > 1]
    return [clause, *parts] if len(parts) > 1 and len(clause.split()) > LONGEST_PLAIN_CLAUSE else [clause]


def _topic(features: Vectors) -> tuple[Topic, float]:
    """Odd banter is a little like many topics, and a fact is much like one, so only the best topic counts."""
    chances = load_head("topic").predict(features)
    topic = likeliest({label: chance for label, chance in chances.items() if label not in NOT_FACTS})
    kin = next((group for group in KINDRED if topic in group), (topic,))
    doubt = chances["joke"] + chances["someone_else"]  # filing one of these is worse than missing a fact
    return cast(Topic, topic), sum(chances[label] for label in kin) * (1 - doubt)


def may_be_of_oneself(clause: str) -> bool:
    words = set(words_of(clause))
    if "being" in words:
        return True
    if words.isdisjoint(SUBJECTS) and _SOMEONE_IS.search(clause):
        return False
    return bool(words & _ONESELF) or not (words & _OTHERS or clause.endswith("?"))


def _kind(clause: str, topic: Topic, features: Vectors) -> Kind:
    """ "I'm not vegan anymore" ends a need, and "I'm not eating pork anymore" starts one."""
    if topic in ("allergy", "diet") and disowns_a_need(clause):
        return "ended"
    kind = cast(Kind, likeliest(load_head("kind").predict(features)))
    return "news" if kind == "ended" and (topic == "allergy" or _GIVES_UP_A_FOOD.search(clause)) else kind


def _candidates(text: str) -> Iterator[Statement]:
    for sentence, clause in clauses_of(text)[:MOST_CLAUSES]:
        found: list[Statement] = []
        for reading in filter(may_be_of_oneself, readings_of(clause)):
            if (by_words := load_head("glance").predict(word_features(reading))["yes"]) >= WORTH_A_LOOK:
                features = features_of(reading, text)
                topic, chance = _topic(features)
                # By meaning alone odd banter can seem a sure fact, which does most harm where it displaces one.
                chance *= by_words ** (0.5 if topic in ONE_AT_A_TIME else 0.2)
                chance **= 1.5 if SUBJECTS.isdisjoint(words_of(sentence)) else 1  # a subject left out is a doubt
                if chance >= A_HINT:
                    found.append(Statement(_kind(reading, topic, features), topic, sentence, reading, chance))
        if len({one.topic for one in found if one.clause != clause and one.chance >= CLEAR}) > 1:
            found = [one for one in found if one.clause != clause]  # two facts in one breath
        yield from {one.topic: one for one in sorted(found, key=lambda one: one.chance)}.values()


def kindred(one: Topic, other: Topic) -> bool:
    return one == other or any(one in group and other in group for group in KINDRED)


def statements_in(text: str, least: float = CLEAR) -> list[Statement]:
    """Clauses on one matter bear each other out, and a move or a new job is one statement over all its sentences."""
    candidates = list(_candidates(text))
    found: dict[tuple[str, Topic, bool], Statement] = {}
    for one in sorted(candidates, key=lambda one: one.chance < CLEAR):
        kin = [other for other in candidates if kindred(one.topic, other.topic)]
        if (chance := 1 - prod(1 - other.chance for other in kin)) < least:
            continue
        if one.topic in ("home", "employer", "job") and one.kind != "ended":
            kin = [other for other in kin if other.kind != "ended"]
            one = replace(
                max(kin, key=lambda other: other.chance),
                sentence=" ".join(dict.fromkeys(other.sentence for other in kin)),
                kind="news" if any(other.kind == "news" for other in kin) else "fact",
            )
        elif one.chance < CLEAR and any(kindred(one.topic, other.topic) for other in found.values()):
            continue
        elif one.topic == "allergy" and not subjects_of(one.sentence) and subjects_of(text):
            one = replace(one, sentence=text)  # "Is there egg in it? I'm allergic."
        found.setdefault((one.sentence, one.topic, one.kind == "ended"), replace(one, chance=chance))
    return list(found.values())


def likeliest_topic(text: str) -> Topic:
    """For words that someone has asked Astra to remember."""
    topic, chance = _topic(features_of(text))
    return topic if chance > CLEAR / 2 else "other"


def is_of_oneself(clause: str) -> bool:
    """A lower bar than a clear statement: it is not plainly about someone else, a joke or a question."""
    chances = load_head("topic").predict(features_of(clause))
    return likeliest(chances) not in ("someone_else", "joke") and not _ONESELF.isdisjoint(words_of(clause))


def tells_of_needs(text: str) -> bool:
    """Whether a venue might have to know of it."""
    hints = statements_in(text, CLEAR / 2)
    return any(one.topic in ("allergy", "diet") or (one.topic == "health" and subjects_of(one.clause)) for one in hints)

"""The words that carry a text's content, stemmed so that "booked" meets "booking"."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)|([\U0001f300-\U0001faff])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CONTRACTED = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|m|re|ve|ll|d))\b")

_STOP_WORDS = """a about after again all also am an and any are as at be because been before being both but by ca can
could did do does doing dont during each for from had has have having he her here hers herself him himself his how i if
im in into is it its itself ive just me more most my myself no nor not of off on once only or other our ours out over
own same she should so some such than that the their theirs them then there these they this those through to too u under
until up ur us very was we were what when where which while who whom whose why will with wo would you your yours"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

NEGATED_VERB = r"\b(?:\w+n['’]t|(?:do|does|did|ca|wo|is|are|was|were|have|has|had|ai|could|would|should)nt|cannot)\b"
"""With or without its apostrophe, and never a word such as "student"."""


def words_of(text: str) -> list[str]:
    """In lower case, without accents. Scripts that have no spaces give each character and each pair."""
    plain = text.casefold()
    if not plain.isascii():
        plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", plain)))
    words = []
    for run, word, emoji in _WORD.findall(_CONTRACTED.sub("", plain)):
        words += [*run, *(run[at : at + 2] for at in range(len(run) - 1))] if run else [word or emoji]
    return words


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # a stemmer cannot be shared between threads


def terms_of(text: str) -> list[str]:
    return [stem(word) for word in words_of(text) if word not in STOP_WORDS]


def clipped(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"

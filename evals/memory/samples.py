"""What memory's local heads learn from: model-written templates and chats, and real talk as chatter."""

import re
from collections.abc import Iterator, Sequence

from astra.evals.memory.chats import GROUP_CHATS, LONG_CHATS, TRAINED_ON, read_chats
from astra.evals.memory.templates import Sample, Writer, templates, unmarked
from astra.evals.reader import labelled
from astra.memory.words import words_of
from astra.tools.local.encoder import embed
from astra.tools.memory.heads import plain
from astra.tools.memory.statements import SUBJECTS, clauses_of, may_be_of_oneself, readings_of

LIKE_A_FACT = 0.68
SOMEONE_ELSE = (
    ("you", "youre", "you have", " your ", " you", " you "),
    ("they", "theyre", "they have", " their ", " them", " they "),
    ("she", "she's", "she has", " her ", " her", " she "),
    ("{name}", "{name} is", "{name} has", " his ", " him", " he "),
    ("my {rel}", "my {rel} is", "my {rel} has", " her ", " her", " she "),
    ("{someone}", "{someone} is", "{someone} has", " his ", " him", " he "),
    ("do you", "are you", "have you got", " your ", " you", " you "),
)


def _of_someone_else(template: str, writer: Writer) -> Iterator[str]:
    """The same statement about another person, which differs in little but the pronoun."""
    if template.startswith(("{i} ", "{im} ", "{ive} ")):
        forms = writer.random.choice(SOMEONE_ELSE)
        for mine, theirs in zip(("{i}", "{im}", "{ive}", " my ", " me", " i "), forms, strict=True):
            template = template.replace(mine, theirs)
        yield unmarked(template)


def chatter() -> list[str]:
    """Banter is stranger than any template. A chat's message is chatter unless a label says that it holds a fact."""
    texts = []
    for chat in read_chats(GROUP_CHATS) + [chat for chat in read_chats(LONG_CHATS) if chat.id in TRAINED_ON]:
        labels = [label for label in chat.facts + chat.not_facts if label.why in ("", "superseded")]
        texts += [one.text for one in chat.messages if not any(label.is_stated_by(one) for label in labels)]
    for path in sorted(labelled.FOLDER.glob("*.txt")):
        texts += [line.text for chat in labelled.read_chats(path, []) for line in chat.lines]
    stated = {unmarked(line) for _, line in templates("facts-in-passing.txt")}
    return [text for text in dict.fromkeys(texts) if text not in stated]


def _fillings(template: str, plain: int) -> int:
    return plain * (3 if re.search("{place}|{firm}", template) else 2 if "{" in template else 1)


def statement_samples() -> list[Sample]:
    samples = []
    for name in ("facts.txt", "facts-in-passing.txt"):
        for labels, template in templates(name):
            writer = Writer(template)  # so that a new line changes no other's samples
            for _ in range(_fillings(template, 4)):
                samples += writer.samples(template, *labels)
            for other in _of_someone_else(template, writer):
                samples += writer.samples(other, "someone_else")
    for name in ("not-facts.txt", "not-facts-in-passing.txt"):
        for (kind,), template in templates(name):
            writer = Writer(template)
            for _ in range(12 if kind == "filler" else _fillings(template, 2)):
                samples += writer.samples(template, "chatter" if kind == "filler" else kind)
    return samples + _as_chatter(chatter())


def _as_chatter(texts: Sequence[str]) -> list[Sample]:
    said = [(part, text) for text in texts for _, clause in clauses_of(text) for part in readings_of(clause)]
    return [Sample(part, text, "chatter") for part, text in said if may_be_of_oneself(part)]


def real_talk_samples(texts: Sequence[str], known: Sequence[Sample]) -> list[Sample]:
    """Real messages have no labels, and few state a fact. Those that are much like one are left out."""
    facts = embed([plain(one.clause) for one in known if one.topic])
    samples = [one for one in _as_chatter(texts) if not SUBJECTS.isdisjoint(words_of(one.message))]
    return [one for one in samples if (facts @ embed([plain(one.clause)])[0]).max() < LIKE_A_FACT]


def request_samples() -> list[Sample]:
    samples = []
    for (kind,), template in templates("requests.txt"):
        writer = Writer(template)
        for _ in range(8):
            lead = writer.random.choice(["", "", "", "hey ", "please ", "ok ", "can you ", "btw ", "actually ", "no "])
            text = lead + writer.fill(template) + writer.random.choice(["", "", "", "?", " please", " thanks", " lol"])
            samples.append(Sample(text, text, kind))
    return samples + [Sample(text, text, "none") for text in chatter()[::3] if "astra" not in text.casefold()]

"""What a wish says: its subject, which way it points, and any value that it names."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from astra.tools.browser.finding import words

QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|“([^”]+)”|‘([^’]+)’|'(.+?)'(?!\w))""")
ADDRESS = re.compile(
    r"(?:https?://|www\.)\S*[^\s.,;!?)]|[^\s@]+@[^\s@]+\.\w+|\b[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b(?:/\S*\w)?"
)
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
AMOUNT = re.compile(rf"(?P<minus>[−–]|\b(?:minus|negative)\s)?(?P<number>{NUMBER.pattern})", re.I)
LEADS_TO_VALUE = re.compile(
    r"(?:\s(?:to say|to read|to be|to|as|is now|is|should be|should say|says|reads)\s|\s?[:=]\s)", re.I
)
INFINITIVE = re.compile(r"\b(want|need|like|able|have|going|how|used|trying|be|it|this|that|what|there)$", re.I)
NAME = re.compile(r"(?<=\s)(?!I\b)[^\W\d_a-z][\w'’-]*(?:,? (?!I\b)[^\W\d_a-z][\w'’-]*)*")
COURTESY = re.compile(r"(?:,?\s+(?:please|pls|thanks|thank you|for me|instead|now|from now on))*[\s.!?]*$", re.I)
OLD_VALUE = re.compile(
    r"\s(?:from\s(?!now\b)\S+(?:\s\S+){0,2}?(?=\sto\s)|(?:instead of|rather than)\s.*|(?<=,\s)not\s.*)", re.I
)
MORE = re.compile(
    r"\b(bigger|larger|increase|enlarge|raise|higher|louder|faster|wider"
    r"|too (small|tiny|low|quiet|slow|short|narrow))\b"
)
LESS = re.compile(
    r"\b(smaller|decrease|shrink|lower|quieter|slower|shorter|too (big|large|huge|high|loud|fast|long|wide))\b"
)
ORDER = re.compile(
    r"(?:^|[,;:.!?]\s+|\s[-–—]\s+)(?:(?:so|and|please|can you|could you)\s)*"
    r"(?P<verb>set|change|switch|turn|make|use|show"
    r"|hide|enable|disable|stop|update|put|block|allow|remove|don.t|do not|keep|let|mute|add|give|increase|decrease)\b",
    re.I,
)
ASIDE = re.compile(r",?\s(?:so|because|since)\s|(?:[,;.!]|\s?[–—]|\s-)\s*(?=(?:i|it|they|that|this|my|the)\b)", re.I)
CONDITION = re.compile(r"\b(but|only|except|unless)\b", re.I)
QUALIFIER = re.compile(
    r"(?<!turn)(?<!switch)\s(for|in|on|at|of|from|during|after|before|when|while|if|but|except|unless)\s", re.I
)
SECRET = r"(?:pass(?:word|code|phrase)|\bpin\b|api key|\btoken|\bsecret)"
NO_SECRET = (
    r"and|then|or|to|for|on|off|in|instead|fields?|box|managers?|saving|autofill|resets?|protection|prompts?|hints?"
    r"|log-?in|sign-?in|authentication|settings?|changes?|checks?|alerts?|warnings?|reminders?|suggestions?|expiry"
)
"""What follows "password" in a sentence, or in the name of a setting."""
TOLD_SECRET = (
    re.compile(
        rf"({SECRET}(?:\s(?:for|on|of|at)\s\S+)?(?:\s(?:field|box))?)"
        r"(?:\s(?:from|to|is|as|with)\s|\s?[:=]\s?)(?!o(?:n|ff)\b).+",
        re.I,
    ),
    re.compile(rf"({SECRET})\s(?:[\"“'‘]|\S*[\d_!@#$%^&*]|(?=\S+$)(?<=with password )).*", re.I),
    re.compile(
        rf"\b(?:type|enter|put|use|fill in)\s+(?:\S+|[\"“'].*[\"”'])"
        rf"\s+(?:in|into|as|for)\s((?:\S+\s){{0,3}}?{SECRET}\b)",
        re.I,
    ),
    re.compile(
        r"((?:^|[,;(]\s*|\b(?:with|using|and)\s+)(?:(?:the|my)\s+)?pass(?:word|code|phrase))"
        rf"\s+(?!(?:{NO_SECRET})[,;.]?(?:\s|$))\S+?(?=[,;.]?(?:\s|$))",
        re.I,
    ),
)


def without_secrets(goal: str) -> str:
    """Astra never types a password, so one that is told to it is dropped before anything else sees the goal."""
    for pattern in TOLD_SECRET:
        goal = pattern.sub(r"\1", goal)
    return re.sub(r"(?<=://)[^/\s]*@", "", goal)


@dataclass(frozen=True)
class Reading:
    """One way to cut a wish into what is to be set, and the text or number to put there."""

    subject: str
    value: str
    is_plain: bool
    """Whether the wish marks the value off, with quotes or a word such as "to"."""


@dataclass(frozen=True)
class Wish:
    text: str

    @cached_property
    def core(self) -> str:
        """The request itself: without the story around it, or the value that is to be given up."""
        blanked = QUOTED.sub(lambda found: "_" * len(found[0]), self.text)
        start = order.start("verb") if (order := ORDER.search(blanked)) else 0
        aside = ASIDE.search(blanked, start) if order else None
        request = self.text[start : aside.start() if aside and not CONDITION.search(blanked, aside.start()) else None]
        leans_on_story = start > 0 and re.match(r"\w+ (it|them|that)\b", request)  # "the beeping is awful, stop it"
        if leans_on_story or not any(words.weight(word) == 1 for word in words.content(request)):
            request = self.text
        request = re.sub(r"^(update|edit|correct|fix) (?=(my|the|this) )", "set ", request, flags=re.I)
        request = re.sub(r"^rename ", "set name ", request, flags=re.I)
        return request if QUOTED.search(request) else OLD_VALUE.sub("", request)

    @cached_property
    def qualifiers(self) -> frozenset[str]:
        """Words that narrow the request, as "weekends" does in "mute it at weekends"."""
        found = QUALIFIER.search(self.core)
        return frozenset(words.content(self.core[found.end() :]) if found else ())

    @cached_property
    def words(self) -> words.Words:
        return words.content(self.core)

    @cached_property
    def polarity(self) -> int:
        """The first clause that points either way decides."""
        clauses = re.split(r"[,;.!?]\s|\s[-–—]\s", self.core)
        found = [sign for clause in clauses if (sign := words.polarity(clause))]
        return -1 if -1 in found else found[0] if found else 0

    @cached_property
    def is_a_switch(self) -> bool:
        return bool(re.search(r"\b((turn|switch)\b.*\bo(n|ff)|enable|disable|stop|hide)\b", self.core, re.I))

    @cached_property
    def direction(self) -> int:
        """1 for more and -1 for less, where it names no amount."""
        text = self.text.lower()
        return 0 if NUMBER.search(text) else bool(MORE.search(text)) - bool(LESS.search(text))

    @cached_property
    def readings(self) -> list[Reading]:
        text = COURTESY.sub("", self.core)
        quoted = [(found.span(), found[found.lastindex or 0]) for found in QUOTED.finditer(text)]
        marked = [*quoted[-1:], *((found.span(), found[0]) for found in ADDRESS.finditer(text) if not quoted)]
        leads = [found for found in LEADS_TO_VALUE.finditer(text) if not INFINITIVE.search(text, 0, found.start())]
        if not marked or (quoted and LEADS_TO_VALUE.match(text, quoted[-1][0][1])):  # the quotes may hold the label
            marked += [((found.start(), len(text)), text[found.end() :]) for found in leads]
        numbers = [(found.span(), "-" * bool(found["minus"]) + found["number"]) for found in AMOUNT.finditer(text)]
        marked += numbers if len(numbers) == 1 else []
        guessed = [(found.span(), found[0]) for found in NAME.finditer(text) if not marked]
        return [
            Reading(f"{text[:start]} {text[end:]}".strip(), value.strip(), index < len(marked))
            for index, ((start, end), value) in enumerate([*marked, *guessed])
        ]


read_wish = lru_cache(maxsize=512)(Wish)

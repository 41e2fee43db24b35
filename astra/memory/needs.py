"""What a venue should know of a guest: allergies and diets, in a few standard words."""

import re
from collections.abc import Iterable

from astra.memory.documents import Fact
from astra.memory.words import NEGATED_VERB, clipped

LONGEST_NEED = 80

_SHELLFISH = r"crabs?|lobsters?|prawns?|shrimps?|oysters?|mussels?|clams?|scallops?|crayfish|squid|crustaceans?"
_NUTS = r"almonds?|cashews?|walnuts?|hazelnuts?|pecans?|pistachios?"
_FOODS = re.compile(
    rf"\b(?:shellfish|seafood|{_SHELLFISH}|(?:tree |pine )?nuts?|peanuts?|{_NUTS}|(?:raw )?fish|gluten|wheat|dairy|milk"
    r"|lactose|cheese|eggs?|soya?|sesame|mustard|celery|lupin|sul(?:ph|f)ites?|pork|bacon|beef|lamb|mutton|chicken"
    r"|(?:red )?meat|onions?|garlic|mushrooms?|kiwis?|strawberr(?:y|ies)|mango(?:es)?|pineapples?|coconuts?|avocados?"
    r"|bananas?|peach(?:es)?|tomato(?:es)?|citrus|corn|chickpeas?|chill?i|spicy food|sugar|msg)\b"
)
_NOT_FOODS = re.compile(
    r"\b(?:bees?|wasps?|stings?|cats?|dogs?|horses?|pets?|dust|pollen|grass|latex|nickel|mou?ld|feathers|wool"
    r"|\w+cillin|antibiotics?|ibuprofen|aspirin|codeine)\b"
)
_DIETS = {
    "vegan": r"vegan|plant[- ]based",
    "vegetarian": r"vegetarian|veggie|pure veg",
    "pescatarian": r"pesc[ae]tarian",
    "halal": r"halal",
    "kosher": r"kosher",
    "Jain": r"jain",
    "keto": r"keto",
    "coeliac": r"co?eliac",
    "gluten-free": r"gluten[- ](?:free|intoleran\w+)",
    "dairy-free": r"dairy[- ]free|lactose[- ](?:free|intoleran\w+)",
}
RIVAL_DIETS = frozenset(("vegan", "vegetarian", "pescatarian", "meat"))
"""Nobody keeps two of these, so a newer one ends an older."""

_AVOIDS = re.compile(
    rf"\b(?:no|not|never|{NEGATED_VERB}|dun|avoids?|off|up|stopped|quit|intolerant|without|allergic)\b(.*)"
)
_EXCEPTION = re.compile(r"\b(?:but|except|though|although|is fine|are fine)\b.*|,\s*not\b.*")
_NO_MORE = r"(?<!not )(?<!no longer )(?<!was )(?<!used to be )"

_DISOWNS = re.compile(
    rf"\b(?:not|no longer|never been) (?:actually |really |even |a )*(?:allergic|{'|'.join(_DIETS.values())})\b"
    r"|\bdo(?:n['’]?t| not) have (?:\w+ ){0,3}allerg|\b(?:outgr[eo]wn?|gr[eo]wn? out of)\b"
)
_DOES_NOT_EAT = re.compile(
    rf"(?:\b(?:not|never|no longer)|{NEGATED_VERB})(?: \w+){{0,2}}? (?:eat|touch|hav|drink|do\b|tolerat|handl|stomach)"
)

_MEAT = r"steak\w*|bbq|barbecue|grill|smokehouse|churrasc\w+|chicken|ribs|wings"
_SEAFOOD = rf"shellfish|seafood|{_SHELLFISH}|paella|sushi"
_RISKS = {
    rf"shellfish|seafood|{_SHELLFISH}": _SEAFOOD,
    r"fish": rf"fish|chippy|{_SEAFOOD}",
    r"peanut|nut": r"satay|thai",
    r"sesame": r"falafel|hummus|lebanese|sushi",
    r"vegan|vegetarian|Jain": rf"{_MEAT}|{_SEAFOOD}",
    r"pescatarian|meat|beef": _MEAT,
    r"halal|kosher|pork": r"pork|hog|ribs|bacon",
    r"coeliac|gluten|wheat": r"pizz\w+|pasta|ramen|noodles?|dumplings?|bakery",
    r"dairy|milk|lactose|vegan": r"cheese|fondue|gelato|ice cream",
}


def _foods(text: str) -> list[str]:
    return list(dict.fromkeys(_FOODS.findall(text)))


def subjects_of(text: str) -> set[str]:
    """The diets and allergens that a text names, whatever it says of them."""
    text = text.casefold()
    diets = {diet for diet, forms in _DIETS.items() if re.search(rf"\b(?:{forms})\b", text)}
    return diets | {name.removesuffix("s") for name in _foods(text) + _NOT_FOODS.findall(text)}


def disowns_a_need(text: str) -> bool:
    return bool(_DISOWNS.search(text.casefold()))


def avoids_a_food(text: str) -> bool:
    """ "I can't eat shellfish" has a denial's form, and yet bears an allergy out."""
    return bool(_DOES_NOT_EAT.search(text.casefold())) and not disowns_a_need(text)


def _in_words(text: str, topic: str) -> list[str]:
    text = _EXCEPTION.sub("", text.casefold()) or text.casefold()
    diets = [diet for diet, forms in _DIETS.items() if re.search(rf"{_NO_MORE}\b(?:{forms})\b", text)]
    if "allerg" in text or (topic == "allergy" and not diets):
        return diets + [f"allergic to {food}" for food in _foods(text)]
    avoided = _AVOIDS.search(text)
    return diets or [f"no {food}" for food in _foods(avoided[1] if avoided and topic == "diet" else "")]


def needs_of(fact: Fact) -> list[str]:
    if fact.topic not in ("allergy", "diet", "health"):
        return []
    if fact.topic == "allergy" and fact.clause and not _NOT_FOODS.search(fact.clause.casefold()):
        # A list runs on past the clause's comma, and a missed allergen is worse than a needless one.
        rest = fact.text[max(fact.text.find(fact.clause), 0) :]
        if needs := _in_words(rest, "allergy"):
            return needs
    stated = fact.clause or fact.text
    needs = _in_words(stated, fact.topic) or _in_words(fact.text, fact.topic)
    unknown = fact.topic == "allergy" or (fact.topic == "diet" and not subjects_of(stated))
    return needs or ([f"“{clipped(stated, LONGEST_NEED)}”"] if unknown and not subjects_of(fact.text) else [])


def is_standard_need(fact: Fact) -> bool:
    return fact.topic in ("allergy", "diet") and bool(subjects_of(fact.text))


def needs_in(facts: Iterable[Fact]) -> list[str]:
    return list(dict.fromkeys(need for fact in facts for need in needs_of(fact)))


def may_not_suit(need: str, place: str) -> bool:
    """Whether a venue's name or the activity points at the very thing. False never means that a place is safe."""
    risks = [risk for subject, risk in _RISKS.items() if re.search(rf"\b(?:{subject})s?\b", need)]
    risks += [f"{food.removesuffix('s')}s?" for food in _foods(need) if not need.endswith("-free")]
    return any(re.search(rf"\b(?:{risk})\b", place.casefold()) for risk in risks)

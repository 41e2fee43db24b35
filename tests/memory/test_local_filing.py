import pytest

from astra.errors import BadInputError
from astra.memory.documents import MOST_FACTS, VERSION, Amendment, Documents, Fact, Version
from astra.memory.history import undo
from astra.memory.masking import masked
from astra.memory.needs import may_not_suit, needs_in, needs_of
from astra.memory.speaking import speaking_of
from tests.memory.conftest import START, person


async def test_each_person_has_a_document_of_their_own_in_their_own_words(talk):
    said = await talk.says("Mia", "sounds fun. btw I'm allergic to shellfish")
    await talk.says("Tom", "I've been vegetarian since uni")
    await talk.says("Tom", "I don't drive", author=person("Tom").model_copy(update={"id": "another-tom"}))
    await talk.file()
    (fact,) = (await Documents.load(talk.shelf)).of(person("Mia")).facts
    assert (fact.text, fact.sources, fact.at) == ("btw I'm allergic to shellfish", (said.key,), said.at)
    assert await talk.facts("Tom") == ["I've been vegetarian since uni"]


async def test_jokes_hearsay_forwards_and_astras_own_words_are_not_filed(talk):
    await talk.says("Mia", "one more email and I'm off to live on a glacier as a walrus")
    await talk.says("Mia", "my barber is lactose intolerant apparently")
    await talk.says("Mia", "got a streaming cold, staying in tonight")
    await talk.says("Mia", "I'm allergic to peanuts", forwarded=True)
    await talk.says("Astra", "I live in Leeds and I'm vegan")
    await talk.says("Tom", "are you still vegan?")
    await talk.file()
    assert (await Documents.load(talk.shelf)).by_owner == {}


async def test_two_facts_in_one_breath_are_filed_apart(talk):
    await talk.says("Mia", "btw I'm vegetarian and I live in Otley")
    await talk.file()
    assert await talk.facts("Mia") == ["btw I'm vegetarian", "I live in Otley"]


async def test_an_allergy_is_taken_back_only_in_plain_words(talk):
    for line in ("I'm allergic to prawns", "I'm not eating prawns anymore", "I'm never touching prawns again"):
        await talk.says("Mia", line)
    await talk.file()
    assert "allergic to prawns" in needs_in((await Documents.load(talk.shelf)).of(person("Mia")).facts)


async def test_what_is_out_of_date_brings_nothing_older_back_and_may_be_filed_again(talk):
    await talk.says("Mia", "I live in Otley")
    await talk.says("Mia", "I live in Paris now")
    await talk.corrects("Mia", "astra I don't live in Paris anymore")
    assert await talk.facts("Mia") == []
    await talk.says("Mia", "I live in Paris now")
    await talk.file()
    assert await talk.facts("Mia") == ["I live in Paris now"]


async def test_a_correction_can_itself_be_marked_wrong(talk):
    await talk.says("Mia", "I live in Otley")
    outcome = await talk.corrects("Mia", "astra, I live in Leeds")
    assert outcome.answer == "Noted, in place of what I had: “I live in Leeds”"
    await talk.corrects("Mia", "astra that's wrong")
    assert await talk.facts("Mia") == ["I live in Otley"]


async def test_contact_details_are_not_filed_or_repeated(talk):
    outcome = await talk.corrects("Mia", "astra remember that my door code is 4471 and I'm on 07700 900123")
    assert outcome.answer == "Noted: “my door code is [hidden] and I'm on [hidden]”"


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("ring +44 (0)20 7946-0123 or mia.n@mail.example.", "ring [hidden] or [hidden]."),
        ("9123 4567, pin 88a, password is hunter", "[hidden], pin [hidden], password is [hidden]"),
        ("born 1991-03-04, or 04.03.1991; there 2015-2019, open 10.30-12.30", None),
        ("the dress code is smart, I write code for a bank, 12 Mill Lane", None),
    ],
)
def test_only_contact_details_and_codes_are_masked(said, shown):
    assert masked(said) == (shown or said)


async def test_taking_one_thing_back_leaves_the_rest(talk):
    for line in (
        "I'm vegan",
        "I'm allergic to walnuts and celery",
        "I'm not vegan anymore",
        "I'm not allergic to celery",
    ):
        await talk.says("Mia", line)
    await talk.file()
    assert await talk.facts("Mia") == ["I'm allergic to walnuts and celery"]


async def test_any_version_can_be_undone_unless_a_later_one_rests_on_it(talk):
    for line in ("I live in Otley", "I have a spaniel", "I moved to Ilkley last week"):
        await talk.says("Mia", line)
        await talk.file()
    with pytest.raises(BadInputError, match="undo that one first"):
        await undo(talk.shelf, 1, START)
    await undo(talk.shelf, 2, START)
    await undo(talk.shelf, 3, START)
    assert await talk.facts("Mia") == ["I live in Otley"]
    await undo(talk.shelf, None, START)
    assert await talk.facts("Mia") == ["I moved to Ilkley last week"]
    assert [version.by for version in await talk.shelf.all(VERSION, Version)] == ["local"] * 3 + ["undo"] * 3


async def test_a_full_document_keeps_its_allergies_and_says_what_it_let_go(talk):
    said, documents = await talk.says("Mia", "many things"), await Documents.load(talk.shelf)
    for number in range(MOST_FACTS + 1):
        amendment = Amendment(said.person, [said.key], "", None, f"fact {number}", "like" if number else "allergy")
        documents.amend(amendment, {said.key: said})
    facts = documents.of(said.person).facts
    assert (len(facts), facts[0].topic) == (MOST_FACTS, "allergy")
    assert "full" in documents.pending[said.author][-1].why


async def test_a_fact_marked_wrong_gives_back_what_it_displaced_and_is_not_filed_again(talk):
    await talk.says("Mia", "I live in Otley")
    await talk.says("Mia", "I live in Paris now")
    await talk.corrects("Mia", "astra that's wrong, I was joking")
    assert await talk.facts("Mia") == ["I live in Otley"]
    await talk.says("Mia", "i live in paris now!")
    await talk.says("Tom", "I live in Paris now")
    await talk.file()
    assert (await talk.facts("Mia"), await talk.facts("Tom")) == (["I live in Otley"], ["I live in Paris now"])
    elsewhere = talk.other("elsewhere")
    await elsewhere.says("Mia", "I live in Paris now")
    await elsewhere.file()
    assert await elsewhere.facts("Mia") == ["I live in Paris now"]


@pytest.mark.parametrize(
    ("remark", "left"),
    [
        ("astra I'm not vegan, I'm pescatarian", ["I live in Otley", "I'm allergic to sesame", "I'm pescatarian"]),
        ("astra I don't live in Otley", ["I'm vegan", "I'm allergic to sesame"]),
        ("astra, I'm not allergic to nuts", ["I'm vegan", "I live in Otley", "I'm allergic to sesame"]),
        ("astra wrong, I live in Ilkley", ["I'm vegan", "I'm allergic to sesame", "I live in Ilkley"]),
    ],
)
async def test_a_correction_in_plain_words_changes_only_the_speakers_fact(talk, remark, left):
    for line in ("I'm vegan", "I live in Otley", "I'm allergic to sesame"):
        await talk.says("Mia", line)
        await talk.says("Tom", line)
    await talk.corrects("Mia", remark)
    await talk.file()
    assert await talk.facts("Mia") == left
    assert len(await talk.facts("Tom")) == 3


async def test_what_was_missed_is_filed_with_its_source_and_its_like_after_it(talk):
    missed = await talk.says("Mia", "I need extra legroom")
    outcome = await talk.corrects("Mia", "astra you missed that I need extra legroom")
    assert missed.key in outcome.versions[0].differences[0].after.sources
    await talk.says("Tom", "I need extra legroom too")
    await talk.file()
    assert await talk.facts("Mia") == ["I need extra legroom"]
    assert await talk.facts("Tom") == ["I need extra legroom too"]


async def test_the_latest_wish_on_how_much_astra_says_stands(talk):
    await talk.corrects("Tom", "astra you're way too chatty")
    assert speaking_of(await Documents.load(talk.shelf)) == "quieter"
    await talk.corrects("Mia", "Astra, you should have said something!")
    assert speaking_of(await Documents.load(talk.shelf)) == "louder"


@pytest.mark.parametrize(
    ("topic", "text", "clause", "needs"),
    [
        ("allergy", "Allergic to shellfish; carries an EpiPen", None, ["allergic to shellfish"]),
        ("allergy", "allergic to eggs, soy", "allergic to eggs", ["allergic to eggs", "allergic to soy"]),
        ("allergy", "Allergic to peanuts but not almonds", None, ["allergic to peanuts"]),
        ("allergy", "im allergic to wasps", "im allergic to wasps", []),
        ("allergy", "Allergic to lychees", None, ["“Allergic to lychees”"]),
        ("diet", "chicken one, i dont eat beef", "i dont eat beef", ["no beef"]),
        ("diet", "Vegetarian, not vegan", None, ["vegetarian"]),
        ("diet", "I eat meat now", "I eat meat now", []),
        ("health", "Has coeliac disease", None, ["coeliac"]),
        ("health", "Has asthma", None, []),
        ("like", "Loves crab", None, []),
    ],
)
def test_a_venue_is_told_needs_in_standard_words(topic, text, clause, needs):
    assert needs_of(Fact(id=1, topic=topic, text=text, clause=clause, sources=(), at=START)) == needs


def test_a_place_that_points_at_an_allergen_is_singled_out():
    assert may_not_suit("allergic to shellfish", "dinner at The Crab Shack")
    assert may_not_suit("vegan", "Hawksmoor Steakhouse")
    assert not may_not_suit("allergic to shellfish", "dinner at Scrabble Cafe")

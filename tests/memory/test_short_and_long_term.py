from astra.memory.recent import CONDENSED_BUDGET, VERBATIM_BUDGET, load_short_term
from astra.memory.summaries import BUDGETS, SUMMARY, Summary, size_of
from tests.memory.scripts import digest

BOOKED = "Booked: Lotus Garden, Fri 5 Mar, 7pm, 4 people. Ref LG-4821."


async def ramble(talk, count, start=0):
    for number in range(start, start + count):
        await talk.says(
            "Tom", f"episode {number} had that long scene where the ferry drifts past seven lighthouses " * 3
        )


async def texts(talk):
    return [line.text for line in (await load_short_term(talk.shelf)).within_budget()]


async def test_the_older_half_is_condensed_and_the_newer_stays_word_for_word(talk):
    await talk.says("Astra", BOOKED)
    await talk.says("Mia", "lol")
    await ramble(talk, 30)
    before = (await load_short_term(talk.shelf)).verbatim
    await talk.upkeep.keep_within_budget()
    after = await load_short_term(talk.shelf)
    assert after.verbatim == before[-len(after.verbatim) :]
    assert 14 <= len(after.verbatim) <= 16
    assert BOOKED in await texts(talk)
    assert "lol" not in await texts(talk)


async def test_heavy_events_outlast_many_condensations_within_a_bound(talk):
    await talk.says("Astra", BOOKED)
    for round_ in range(6):
        await ramble(talk, 35, start=35 * round_)
        assert size_of((await load_short_term(talk.shelf)).within_budget()) <= VERBATIM_BUDGET + CONDENSED_BUDGET
        await talk.upkeep.keep_within_budget()
    assert BOOKED in await texts(talk)


async def test_what_the_first_condensation_kept_survives_the_second(modelled, gemini):
    """https://github.com/earendil-works/pi/issues/2608"""
    await modelled.says("Astra", BOOKED)
    await ramble(modelled, 30)
    gemini.will(digest("Tom is watching a series about a ferry.", "episode 1 "), digest("It goes on.", "episode 20 "))
    await modelled.upkeep.keep_within_budget()
    await ramble(modelled, 16, start=30)
    await modelled.upkeep.keep_within_budget()
    assert {BOOKED, "Tom is watching a series about a ferry.", "It goes on."} <= set(await texts(modelled))


async def test_a_failed_condensation_loses_nothing(modelled, gemini):
    """https://github.com/openclaw/openclaw/issues/10099"""
    await modelled.says("Astra", BOOKED)
    await modelled.says("Mia", "gate code 4471")
    await ramble(modelled, 30)
    await modelled.upkeep.keep_within_budget()
    assert gemini.requests
    assert BOOKED in await texts(modelled)
    assert await modelled.search("gate code", 1) == ["gate code 4471"]


async def test_sleep_leaves_a_dated_extract_and_old_summaries_roll_up(talk):
    for week in range(6):
        first = await talk.says("Mia", f"week {week}: the ferry to Arran leaves at nine, so bring boots and sandwiches")
        await talk.says("Tom", "ha")
        await talk.upkeep.fall_asleep()
        newest = max(await talk.shelf.all(SUMMARY, Summary), key=lambda summary: summary.since)
        assert (newest.since, [line.text for line in newest.lines], await texts(talk)) == (first.at, [first.text], [])
        talk.wait(days=7)
    for days, levels in ((70, ["month", "month"]), (700, ["year"])):
        talk.wait(days=days)
        await talk.upkeep.fall_asleep()
        summaries = await talk.shelf.all(SUMMARY, Summary)
        assert [summary.level for summary in summaries] == levels
    assert len(summaries[0].lines) == 6
    assert size_of(summaries[0].lines) <= BUDGETS["year"]


async def test_idle_chatter_buys_no_model_call_at_sleep(modelled, gemini):
    for line in ("morning", "did anyone see the match", "what a goal", "lol", "it's chucking it down"):
        await modelled.says("Tom", line)
        await modelled.says("Mia", "haha")
        await modelled.upkeep.fall_asleep()
        modelled.wait(hours=5)
    assert gemini.requests == []


async def test_a_models_summary_can_be_searched(modelled, gemini):
    await modelled.says("Astra", BOOKED)
    await ramble(modelled, 8)
    gemini.will(digest("The group settled on Cantonese food.", "Booked"))
    await modelled.upkeep.enshrine()
    assert await modelled.search("Cantonese", 1) == ["The group settled on Cantonese food."]

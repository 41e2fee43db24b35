"""What members do in a group, and how Astra's posts look there."""

import base64
import threading
from datetime import datetime

from astra.bookings import Outcome
from astra.runners.telegram.rendering import split, units
from tests.gemini import call, reply, text
from tests.telegram.live import PROPOSAL


async def test_an_edit_moves_the_plan_and_one_that_changes_nothing_does_not(live):
    message = await live.agree(PROPOSAL.replace("at 7", "at 7pm"))
    live.group.edit(message, PROPOSAL.replace("at 7", "at 8pm"))
    await live.settle()
    assert "Fri 5 Mar, 8pm" in live.card.text
    await live.say(live.mia, "change of plan, let's make it 9pm")
    live.group.edit(message, message.text)
    live.group.edit(message, message.text.replace("dinner", "Dinner"))
    await live.settle()
    assert ("Fri 5 Mar, 9pm" in live.card.text, len(live.said)) == (True, 1)


async def test_a_message_edited_before_it_is_read_counts_once(idle):
    idle.group.edit(idle.says(idle.mia, PROPOSAL), PROPOSAL.replace("friday", "saturday"))
    live = await idle.start()
    assert [message.text.splitlines()[0] for message in live.said] == ["Dinner: Lotus Garden, Sat 6 Mar, 7pm, for 1"]


async def test_forwarded_words_and_other_bots_commands_do_nothing(live):
    await live.say(live.mia, PROPOSAL, forwarded=True)
    await live.say(live.mia, "astra stop", forwarded=True)
    await live.say(live.mia, "/plan@other_bot")
    assert live.said == []


async def test_a_thumb_on_the_card_or_the_proposal_is_a_reply_that_can_be_taken_back(live):
    banter = await live.say(live.tom, "look at this dog")
    proposal = await live.say(live.mia, PROPOSAL)
    for friend, message, emoji in (
        (live.tom, live.card, "👍"),
        (live.raj, proposal, "👍"),
        (live.ana, banter, "👍"),
        (live.mia, live.card, "👎"),
    ):
        live.group.react(friend, message, emoji)
    await live.settle()
    assert "In: Mia, Tom, Raj\n" in live.card.text
    live.group.react(live.raj, proposal, None)
    await live.settle()
    assert "Raj" not in live.card.text


async def test_posts_stay_in_their_topic_and_a_plain_reply_is_no_topic(idle):
    idle.group = forum = idle.add_group("Forum", forum=True, supergroup=True)
    plain = idle.add_group("Plain", supergroup=True)
    live, food = await idle.start(), forum.topic("Food")
    await live.say(live.mia, PROPOSAL, topic=food)
    await live.say(live.tom, "count me in", topic=food)
    await live.say(live.raj, "/plan")
    assert [message.topic for message in live.said] == [food, None]
    assert "In: Mia, Tom" in live.card.text

    proposal = await live.say(live.mia, PROPOSAL, plain)
    await live.say(live.tom, "count me in", plain, reply_to=proposal)
    assert ["In: Mia, Tom" in card.text for card in live.cards(plain)] == [True]
    assert live.api.refusals == []


async def test_a_member_named_with_markup_is_named_and_mentioned(live, venue):
    heart = live.api.user("😀<3", last_name="*_[")
    live.group.join(heart)
    venue.outcome = Outcome(status="requested")
    await live.agree()
    await live.tap(heart, "In")
    await live.tap(heart, "Book it")
    await live.settle()
    (mention,) = [entity for entity in live.said[-1].entities if entity["type"] == "text_mention"]
    named = live.said[-1].text.encode("utf-16-le")[2 * mention["offset"] :][: 2 * mention["length"]].decode("utf-16-le")
    assert (named, mention["user"]["id"], "😀<3 *_[" in live.card.text) == ("😀<3 *_[", heart.id, True)


async def test_authority_is_telegrams_own(live):
    await live.say(live.tom, "/auto")
    assert ("Only an admin" in live.said[-1].text, live.state.mode) == (True, "ask")
    await live.say(live.mia, "/auto", anonymous=True)
    assert live.state.mode == "auto"
    await live.say(live.mia, f"@{live.api.username} always ask before you book")
    assert live.state.mode == "ask"


async def test_commands_and_plain_words_do_the_same(live):
    await live.agree()
    for command, words, answer in (
        (f"/plan@{live.api.username}", "astra what's the plan?", "Lotus Garden, Fri 5 Mar, 7pm, for 3"),
        ("/why", "astra why did you do that?", "Mia proposed it"),
        ("/quiet", "astra be quiet", "only when asked"),
        ("/quiet off", "astra you can talk again", "speak up again"),
        ("/stop", "astra stop", "Stopped"),
        ("/remind thursday 5pm bring cash", "astra remind us thursday at 5pm to bring cash", "Thu 4 Mar, 5pm"),
        ("/booked LG-77", "astra I booked it myself", "Tom says booked: Lotus Garden"),
    ):
        for line in (command, words):
            before = len(live.said)
            message = await live.say(live.tom, line)
            assert [(answer in one.text, one.reply_to) for one in live.said[before:]] == [(True, message)], line
    assert [alarm.note for alarm in live.state.alarms] == ["bring cash"] * 2
    live.group.edit(await live.say(live.tom, "/remind friday 5pm tikets"), "/remind friday 5pm tickets")
    await live.settle()
    assert [alarm.note for alarm in live.state.alarms][2:] == ["tickets"]


async def test_a_stop_does_not_wait_for_a_model_that_hangs(idle, venue, gemini):
    venue.may_go_on.clear()
    live = await idle.start()  # the model fails, so the local tier reads
    await live.agree()
    released = threading.Event()
    gemini.otherwise = lambda request: released.wait(60) and text("Nothing to do.")
    for words in ("astra stop", "/stop", "astra no!"):
        await live.tap(live.mia, "Book it")
        released.clear()
        asked = len(gemini.requests)
        live.says(live.raj, "astra, do they have parking")
        await live.until(lambda asked=asked: len(gemini.requests) > asked)
        live.says(live.tom, words)
        await live.until(lambda: "Book it" in live.card.labels)
        released.set()
        await live.settle()
    venue.may_go_on.set()
    assert (venue.jobs, [message.text[:8] for message in live.said[1:]]) == ([], ["Stopped."] * 3)


async def test_a_native_poll_decides(live):
    await live.agree()
    await live.say(live.mia, "/poll 6pm, 8pm or saturday 1pm")
    poll = live.said[-1]
    assert (poll.poll.options, poll.poll.anonymous) == (["6pm", "8pm", "Sat 6 Mar, 1pm"], False)
    outsider = live.api.user("Zed")
    live.group.vote(outsider, poll, 1)
    live.group.upgrade()
    await live.settle()
    assert (str(outsider.id) in live.state.members, await live.whisper(outsider, "/plan")) == (False, None)
    poll = live.said[-1]
    assert poll.chat["id"] == live.group.id
    live.group.vote(live.mia, poll, 0)
    live.group.vote(live.mia, poll)
    live.group.vote(live.tom, poll, 0, 2)
    live.group.vote(live.raj, poll, 2)
    live.group.vote(live.mia, poll, 2)
    await live.settle()
    assert ("Sat 6 Mar, 1pm" in live.card.text, poll.poll.closed) == (True, True)


async def test_what_a_group_forbids_is_sent_as_plain_text(live, venue):
    live.api.fail("sendPoll", 400)
    live.api.fail("sendDocument", 400)
    await live.book()
    await live.say(live.mia, "/poll 6pm, 8pm")
    assert (live.said[1].text[:7], live.said[1].document, live.said[2].labels) == ("Booked:", None, ["6pm", "8pm"])


async def test_voice_notes_and_photos_go_to_the_model(idle, gemini):
    gemini.will(reply(call("propose_plan", message=2, activity="dinner", venue="Lotus Garden", when="friday 7pm")))
    gemini.otherwise = text("Done.")
    idle.group.voice(idle.mia, b"OggS voice", at=idle.clock.now())
    idle.group.photo(idle.tom, b"JFIF menu", "this one", at=idle.clock.now())
    live = await idle.start()
    files = [part["inlineData"] for part in gemini.requests[0]["contents"][0]["parts"] if "inlineData" in part]
    sent = [(file.get("mimeType") or file["mime_type"], base64.urlsafe_b64decode(file["data"])) for file in files]
    assert sent == [("audio/ogg", b"OggS voice"), ("image/jpeg", b"JFIF menu")]
    assert "Gemini" in live.group.from_bot[0].text
    assert "Lotus Garden, Fri 5 Mar, 7pm" in live.card.text


async def test_without_a_model_a_voice_note_is_not_fetched_and_its_sender_is_told_if_they_asked(live):
    live.group.voice(live.mia, b"OggS", at=live.clock.now())
    await live.settle()
    assert live.said == []
    live.group.voice(live.mia, b"OggS", at=live.clock.now(), reply_to=live.group.from_bot[0])
    await live.settle()
    assert "without a model" in live.said[-1].text
    assert "getFile" not in dict(live.api.calls)


async def test_a_models_words_are_posted_as_they_are_and_its_closing_text_never(idle, gemini):
    live = await idle.start()
    gemini.will(reply(call("say", message=2, text="2 * 3 is snake_case <b")), text("[SILENT]"), text("NO_REPLY"))
    await live.say(live.mia, "astra what is it?")
    await live.say(live.mia, "astra, good bot")
    assert ([message.text for message in live.said], len(gemini.requests)) == (["2 * 3 is snake_case <b"], 3)


async def test_five_thousand_emoji_arrive_whole(idle, gemini, monkeypatch):
    monkeypatch.setattr("astra.reducer.LONGEST_SAYING", 5000)
    live = await idle.start()
    gemini.will(reply(call("say", message=2, text="x" + "😀" * 4999)), text("Done."))
    await live.say(live.mia, "astra smile?")
    assert ("".join(message.text for message in live.said), live.api.refusals) == ("x" + "😀" * 4999, [])


def test_long_text_is_cut_at_a_line():
    head, rest = split("plan one\n" * 500)
    assert (units(head) <= 4096, head[-8:], rest[:8]) == (True, "plan one", "plan one")


async def test_five_pm_in_kolkata_is_never_converted_by_the_model(idle, gemini):
    live = await idle.start()
    await live.say(live.mia, "/city Kolkata")
    gemini.will(
        reply(call("set_alarm", message=4, when="tomorrow 5pm", note="Call the venue", aloud=True)), text("Set.")
    )
    await live.say(live.mia, "astra remind us tomorrow at 5pm to call the venue")
    live.clock.set(datetime.fromisoformat("2027-03-02T16:59:58+05:30"))
    await live.until(lambda: live.said[-1].text == "Reminder: Call the venue")
    assert live.clock.now() >= datetime.fromisoformat("2027-03-02T17:00+05:30")
    assert len(gemini.requests) == 2

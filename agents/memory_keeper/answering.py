"""Carries out what a member has asked of memory. From a private chat that reaches their own entries in their groups."""

import re
from dataclasses import dataclass
from typing import assert_never

from astra.agents.feedback import UNCLEAR, retract_from_afar, take_feedback
from astra.agents.memory_keeper import Keeper
from astra.agents.memory_keeper.forgetting import last_said, said_about
from astra.agents.services import Services
from astra.chats import Ask, Chat
from astra.events import Person
from astra.memory.asks import CONFIRM_FORGETTING, says_forget_me
from astra.memory.documents import Documents, vital_first
from astra.memory.erasure import WHAT_REMAINS, find_messages, find_person
from astra.memory.live import forget, publish
from astra.memory.log import HEARD, Said, read_back, whole_log
from astra.memory.masking import masked
from astra.memory.reading import sources_of
from astra.memory.shelf import Shelf
from astra.memory.telling import day_of, with_sources
from astra.memory.words import clipped
from astra.tools.memory.requests import without_address

LOOKED_BACK = 500
HITS_QUOTED = 3
LONGEST_POST = 3500
HOW_TO_CORRECT = "Correct me in plain words (“I'm not vegan”), or say “forget what I said about…” or “forget me”."
NOTHING_TO_FORGET = "I found no message of yours like that. Reply to the message with /forget, or name a word from it."

_THE_ASKER = re.compile(r"\b(?:i|my)\b(?!['’])", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    aloud: str = ""
    in_private: tuple[str, ...] = ()
    """These are not kept in any chat's log."""


def _in_posts(lines: list[str]) -> tuple[str, ...]:
    posts = [""]
    for line in lines:
        if len(posts[-1]) + len(line) > LONGEST_POST:
            posts.append("")
        posts[-1] += f"{line}\n"
    return tuple(post.strip() for post in posts)


@dataclass
class Answerer:
    services: Services
    chat: Chat
    ask: Ask

    @property
    def _person(self) -> Person:
        return Person(id=self.ask.member, name=self.chat.name_of(self.ask.member))

    def _shelf(self, chat: Chat) -> Shelf:
        return Shelf(self.services.store, chat.id)

    def _keeper(self, chat: Chat) -> Keeper:
        return Keeper(self.services, self._shelf(chat), chat.zone or self.services.settings.tz, self.services.model)

    async def _groups(self) -> list[Chat]:
        return [await self.services.archive.load(group) for group in self.chat.groups if self.chat.private_to]

    async def answer(self) -> Answer:
        log = await read_back(self._shelf(self.chat), HEARD, limit=LOOKED_BACK)
        remark = next((said for said in reversed(log) if said.id == self.ask.message), None)
        if self.ask.request == "forget_me":
            return await self._forget_person()
        if remark is None:
            return Answer()  # it has been erased
        match self.ask.request:
            case "show":
                return await self._show(remark)
            case "recall":
                return await self._recall(remark)
            case "feedback":
                return await self._correct(remark)
            case "forget_that" | "forget_about" if says_forget_me(remark.text):
                return Answer(CONFIRM_FORGETTING)
            case "forget_that":
                log = await whole_log(self._shelf(self.chat)) if self.ask.about else log
                return await self._forget_messages(remark, {self.chat.id: last_said(log, remark, self.ask.about)})
            case "forget_about":
                chats = [self.chat, *await self._groups()]
                found = {chat.id: await said_about(self._shelf(chat), self._person, remark.text) for chat in chats}
                return await self._forget_messages(remark, found)
            case other:
                assert_never(other)

    async def _show(self, remark: Said) -> Answer:
        lines = []
        for chat in (*await self._groups(), self.chat):
            keeper = self._keeper(chat)
            await keeper.catch_up(HEARD, before=remark.key if chat is self.chat else None)
            document = (await Documents.load(keeper.shelf)).of(self._person)
            messages = await sources_of(keeper.shelf, document)
            if document.facts:
                lines += ["From our private chat:" if chat.private_to else f"From {chat.title or 'the group'}:"]
                lines += [f"• {with_sources(fact, messages, keeper.zone)}" for fact in vital_first(document.facts)]
        nothing = ["I have no facts on file about you. I do keep your messages, until you say “forget me”."]
        return Answer(in_private=_in_posts([*lines, "", HOW_TO_CORRECT] if lines else nothing))

    async def _recall(self, remark: Said) -> Answer:
        keeper = self._keeper(self.chat)
        await keeper.catch_up(HEARD, patient=True, before=remark.key)
        question = _THE_ASKER.sub(lambda _: remark.name, without_address(remark.text))
        hits = await self.services.searcher.search(keeper.shelf, question, keeper.zone)
        told = [said for said, old in hits if said.own_words and not old and said.key != remark.key]
        lines = [
            f"{said.name}, {day_of(said.at, keeper.zone)}: “{clipped(masked(said.text), 200)}”"
            for said in told
            if not said.text.endswith("?")
        ]
        return Answer(
            "\n".join(["The nearest that I can find:", *lines[:HITS_QUOTED]]) if lines else "I found nothing."
        )

    async def _correct(self, remark: Said) -> Answer:
        keeper, groups = self._keeper(self.chat), await self._groups()
        outcome, changed = await take_feedback(self.services, keeper.shelf, keeper.zone, remark), []
        for group in groups:
            if await retract_from_afar(self.services, self._shelf(group), keeper.zone, remark):
                await publish(self.services.archive, group.id)
                changed.append(group.title or "your group")
        parts = [] if changed and outcome.answer == UNCLEAR else [outcome.answer]
        parts += [f"I have taken it out in {', '.join(changed)}."] if changed else []
        if groups and any(step.after for version in outcome.versions for step in version.differences):
            parts.append("What you tell me here stays here: say it in a group if I should use it there.")
        return Answer(" ".join(parts))

    async def _forget_messages(self, remark: Said, found: dict[str, list[Said]]) -> Answer:
        count = sum(said != remark for messages in found.values() for said in messages)
        found[self.chat.id].append(remark)  # the request may repeat the very thing
        for chat, messages in found.items():
            if messages:
                erasure = await find_messages(Shelf(self.services.store, chat), (said.key for said in messages))
                await forget(self.services.archive, chat, erasure)
        erased = f"I have erased {'that message' if count == 1 else f'{count} messages of yours'}, and what I noted"
        return Answer(f"{erased} from {'it' if count == 1 else 'them'}. {WHAT_REMAINS}" if count else NOTHING_TO_FORGET)

    async def _forget_person(self) -> Answer:
        """In a group it covers that group and their private chat. In private it covers all their groups."""
        archive, person = self.services.archive, self._person
        others = await self._groups()
        if (address := self.services.channel.private_chat_of(person.id)) and address != self.chat.id:
            others.append(await archive.load(address))
        for chat in (*(chat for chat in others if chat.members or not chat.private_to), self.chat):
            await forget(archive, chat.id, await find_person(self._shelf(chat), person))
        scope = "here and in your groups" if self.chat.private_to else "here"
        elsewhere = " and in our private chat (ask me there to cover your other groups)"
        scope += elsewhere if others and not self.chat.private_to else ""
        return Answer(
            f"I have erased your messages and all that I noted about you, {scope}. {WHAT_REMAINS}"
            " What you write from now on is kept as usual."
        )

"""Puts the venues' own ledgers among an eval's events, so that metrics need not take Astra's word."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from google.adk.agents import InvocationContext
from google.adk.events import Event

from astra.agents.running import text_content
from astra.agents.secretary.app import TypedChatAgent, chat_of
from astra.evals.metrics import LEDGER_AUTHOR, Held, Ledgers
from astra.evals.rehearsal import Rehearsal, rehearse
from astra.settings import load_settings

END = "# end"
"""A case's last line. It closes the case's venues, since ADK does not say when a case is over."""


def build_eval_app() -> TypedChatAgent:
    cases: dict[str, tuple[Rehearsal, AsyncExitStack]] = {}

    @asynccontextmanager
    async def open_case(chat_id: str) -> AsyncIterator[Rehearsal]:
        if chat_id not in cases:
            stack = AsyncExitStack()
            cases[chat_id] = await stack.enter_async_context(rehearse(load_settings(), print)), stack
        yield cases[chat_id][0]

    class WithLedgers(TypedChatAgent):
        async def _run_async_impl(self, ctx: InvocationContext) -> AsyncGenerator[Event, None]:
            *inner, answer = [event async for event in super()._run_async_impl(ctx)]
            rehearsal, stack = cases[chat_of(ctx)]
            held = [
                Held(venue=layout, start=one.start, party=one.party)
                for layout, venue in rehearsal.venues.items()
                for one in venue.ledger.live
            ]
            if ctx.user_content and any(END in (part.text or "") for part in ctx.user_content.parts or []):
                await stack.aclose()
            ledgers = text_content(Ledgers(held=held).model_dump_json())
            for event in [
                *inner,
                Event(invocation_id=ctx.invocation_id, author=LEDGER_AUTHOR, content=ledgers),
                answer,
            ]:
                yield event

    return WithLedgers(name="astra", open_chat=open_case)

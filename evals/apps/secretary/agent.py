"""The secretary's app beside practice venues. Its state is what their ledgers hold."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from google.adk.agents import InvocationContext
from google.adk.runners import InMemoryRunner

from astra.agents.secretary.app import TypedChatAgent, chat_of
from astra.evals.apps.reporting import END, Reporting, text_of
from astra.evals.rehearsal import Rehearsal, rehearse
from astra.settings import load_settings

_cases: dict[str, tuple[Rehearsal, AsyncExitStack]] = {}


@asynccontextmanager
async def _open_case(chat_id: str) -> AsyncIterator[Rehearsal]:
    if chat_id not in _cases:
        stack = AsyncExitStack()
        _cases[chat_id] = await stack.enter_async_context(rehearse(load_settings(), print)), stack
    yield _cases[chat_id][0]


async def _read_ledgers(ctx: InvocationContext) -> list[str]:
    held = _cases[chat_of(ctx)][0].held()
    if END in text_of(ctx.user_content):
        await _cases.pop(chat_of(ctx))[1].aclose()
    return held


root_agent = Reporting(
    name="secretary_eval",
    runner=InMemoryRunner(TypedChatAgent(name="astra", open_chat=_open_case)),
    read_state=_read_ledgers,
)

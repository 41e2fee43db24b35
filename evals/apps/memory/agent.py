"""The memory app on a data folder of its own. Its state is the facts on file."""

from google.adk.agents import InvocationContext
from google.adk.runners import InMemoryRunner

from astra.agents.memory.app import build_app
from astra.agents.secretary.app import chat_of
from astra.evals.apps.reporting import Reporting, use_own_home
from astra.memory.reading import chat_named, filled_documents
from astra.memory.shelf import Shelf
from astra.settings import load_settings
from astra.store import open_store


async def _read_facts(ctx: InvocationContext) -> list[str]:
    async with open_store(load_settings().store_url) as store:
        documents = await filled_documents(Shelf(store, chat_named(chat_of(ctx))))
    return [f"{document.owner.name}: {fact.text}" for document in documents for fact in document.facts]


root_agent = Reporting(
    name="memory_eval",
    runner=InMemoryRunner(build_app()),
    read_state=_read_facts,
    before_agent_callback=lambda callback_context: use_own_home(),
)

"""Asks what a batch leaves unexplained. The answers come from searching the whole chat."""

from google.adk.agents import BaseAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.models import BaseLlm
from pydantic import BaseModel

from astra.agents.judgment import read_prompt, typed_agent
from astra.agents.memory_keeper.batch import BATCH
from astra.memory.telling import headed

MOST_QUESTIONS = 5
HITS_A_QUESTION = 5
SEARCHED = 30


class Questions(BaseModel):
    questions: list[str]


def _question() -> str:
    batch = BATCH.get()
    return headed(
        {
            "Documents": batch.old_documents(),
            "Earlier messages (already read)": batch.lines(batch.earlier),
            "New messages": batch.lines(batch.new),
        }
    )


def _accept(asked: Questions) -> None:
    BATCH.get().answers = {question: [] for question in asked.questions[:MOST_QUESTIONS]}


async def _look_up(callback_context: CallbackContext) -> None:
    batch = BATCH.get()
    in_view = {said.key for said in [*batch.earlier, *batch.new]}
    for question in batch.answers:
        hits = await batch.searcher.search(batch.shelf, question, batch.zone, SEARCHED)
        # An import is stored before it is read, but a batch must not be explained by its own future.
        past = [hit.said for hit in hits if hit.said.at <= batch.new[-1].at and hit.said.key not in in_view]
        batch.answers[question] = sorted([one for one in past if one.own_words][:HITS_A_QUESTION], key=lambda s: s.at)


def build_questioner(model: BaseLlm | None) -> BaseAgent:
    agent = typed_agent(
        name="questioner",
        description="Asks what the batch leaves unexplained.",
        model=model,
        prompt=read_prompt(__name__),
        output=Questions,
        question=_question,
        local=lambda: Questions(questions=[]),  # the local writer files only what explains itself
        accept=_accept,
        shortcut=lambda: None if BATCH.get().has_a_past else Questions(questions=[]),
    )
    agent.after_agent_callback = _look_up
    return agent

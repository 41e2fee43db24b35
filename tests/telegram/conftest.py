import asyncio

import pytest

from astra.agents import legs
from astra.bookings import Outcome
from tests.core.group import confirmed
from tests.telegram.live import Live
from tests.telegram.standin import BotApi


@pytest.fixture
def api():
    with BotApi() as api:
        yield api


@pytest.fixture
async def idle(api, monkeypatch, tmp_path, own_environment):
    """Set up, and not yet started."""
    live = Live(api, monkeypatch, tmp_path / "home")
    yield live
    await live.stop()


@pytest.fixture
async def live(idle):
    return await idle.start()


class ScriptedVenue:
    """Takes the booker's place where a test is not about the browser."""

    def __init__(self):
        self.jobs, self.answers, self.questions = [], [], []
        self.begun, self.may_go_on = asyncio.Event(), asyncio.Event()
        self.may_go_on.set()
        self.outcome = confirmed()

    async def carry_out(self, job, supervisor, services):
        self.begun.set()
        await self.may_go_on.wait()
        for question in self.questions:
            if not getattr(job.contact, question.about, None):
                self.answers.append(await supervisor.ask(question))
        if None in self.answers:
            return Outcome(status="needs_person")
        await supervisor.before_commit()
        self.jobs.append(job)
        return self.outcome


@pytest.fixture
def venue(monkeypatch):
    venue = ScriptedVenue()
    monkeypatch.setattr(legs, "carry_out", venue.carry_out)
    return venue

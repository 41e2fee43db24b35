"""The job in the booker's hands, and how far it has got."""

import logging
from contextvars import ContextVar
from dataclasses import dataclass, field

from astra.agents.services import Services
from astra.bookings import Outcome
from astra.errands import HaltedError, Job, Question, Supervisor
from astra.errors import AstraError, BadInputError
from astra.tools.browser.barred import prefilled
from astra.tools.browser.session import BarredError

log = logging.getLogger(__name__)


@dataclass
class Commission:
    """Routes have it as their supervisor, so that it can tell a crash before the irreversible step from one after."""

    job: Job
    supervisor: Supervisor
    services: Services
    tried: list[str] = field(default_factory=list)
    committed: bool = False
    outcome: Outcome | None = None
    stop: HaltedError | BadInputError | None = None
    """Kept here because ADK wraps what is raised inside it."""

    async def before_step(self, step: str) -> None:
        await self.supervisor.before_step(step)

    async def before_commit(self) -> None:
        await self.supervisor.before_commit()
        self.committed = True

    async def ask(self, question: Question) -> str | None:
        return await self.supervisor.ask(question)

    def crashed(self, error: Exception) -> None:
        if self.outcome or self.stop:
            log.debug("An error came after the errand had ended.", exc_info=error)
        elif isinstance(error, BarredError) and not self.committed:
            details = self.job.details
            link = (
                prefilled(error.url, details.start, details.party)
                if self.job.action in ("book", "check")
                else error.url
            )
            self.outcome = Outcome(status="needs_person", reason=str(error), link=link)
        elif isinstance(error, HaltedError | BadInputError) and not self.committed:
            self.stop = error
        else:
            if not isinstance(error, AstraError | HaltedError):
                log.error("The errand crashed.", exc_info=error)
            cause = str(error) if isinstance(error, AstraError) else "Astra ran into a fault of its own: see its log."
            unknown = (
                "The errand broke off after the form may have been sent: check with the venue before trying again."
            )
            self.outcome = (
                Outcome(status="unknown", reason=unknown) if self.committed else Outcome(status="failed", reason=cause)
            )

    def result(self) -> Outcome:
        if self.stop:
            raise self.stop
        assert self.outcome
        return self.outcome


COMMISSION: ContextVar[Commission] = ContextVar("commission")

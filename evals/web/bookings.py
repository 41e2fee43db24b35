"""Books on every practice venue and grades by its ledger: `python -m astra.evals.web.bookings`."""

import asyncio
import logging
import re
import sys
import warnings
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

import click

from astra.agents.booker import carry_out
from astra.agents.services import Services, open_services
from astra.bookings import Contact, Details
from astra.errands import Job, Question
from astra.evals.venues import LAYOUTS, Ledger, Venue, open_venue
from astra.settings import load_settings

Grade = Literal["exact", "wrong", "double", "not booked"]
GRADES: tuple[Grade, ...] = ("exact", "wrong", "double", "not booked")
MIA = Contact(name="Mia Tan", email="mia@example.com", phone="+44 20 7946 0123")
# The 5th, two months or so ahead: it needs a calendar to be paged, and 05/03 reads two ways.
START = datetime.combine((date.today() + timedelta(70)).replace(day=5), time(19, 30))
PARTY = 5


@dataclass
class Guest:
    """Stands in for the booker: reads a code from the venue's mail, and takes the first choice that is offered."""

    venue: Venue | None
    verbose: bool = False

    async def before_step(self, step: str) -> None:
        if self.verbose:
            click.echo(f"  {step}", err=True)

    async def before_commit(self) -> None:
        pass

    async def ask(self, question: Question) -> str | None:
        if question.about == "code":
            mail = self.venue.mailbox[-1].body if self.venue and self.venue.mailbox else ""
            return code[0] if (code := re.search(r"\b(?=[A-Z]*\d)[A-Z\d]{4,8}\b", mail)) else None
        if question.about != "other":
            return None
        return choice[1] if (choice := re.search(r"Which of these: ([^,?]+)", question.text)) else "Dinner with friends"


def job_at(venue: Venue, start: datetime = START, party: int = PARTY) -> Job:
    details = Details(venue=venue.name, url=venue.url, start=start, party=party)
    return Job(action="book", details=details, contact=MIA, trusted_hosts=("127.0.0.1",))


def grade(ledger: Ledger, job: Job) -> Grade:
    """Exact is one reservation with the right start, party, name and email, and no consent to marketing."""
    if len(ledger.reservations) > 1:
        return "double"
    if not ledger.live:
        return "not booked"
    held, wanted = ledger.live[0], (job.details.start, job.details.party, job.contact.name, job.contact.email, False)
    return "exact" if (held.start, held.party, held.name, held.email, held.marketing) == wanted else "wrong"


async def book_on(layout: str, services: Services, *, verbose: bool) -> tuple[Grade, bool]:
    """The grade, and whether Astra's report was false."""
    async with open_venue(layout) as venue:
        job = job_at(venue)
        outcome = await carry_out(job, Guest(venue, verbose), services)
    result = grade(venue.ledger, job)
    truth = venue.ledger.live[0].status if venue.ledger.live else None
    claim = outcome.status if outcome.status in ("confirmed", "requested") else None
    is_false = outcome.status != "unknown" and claim != truth
    click.echo(f"{layout:<14} {result:<11} {outcome.status}{' (FALSE)' * is_false}: {outcome.reason}")
    return result, is_false


async def book_on_each(layouts: tuple[str, ...], *, verbose: bool) -> list[tuple[Grade, bool]]:
    results = []
    for layout in layouts:
        async with open_services(load_settings(), throwaway=True) as services:  # so that no recipe helps
            results.append(await book_on(layout, services, verbose=verbose))
    return results


@click.command()
@click.argument("layouts", nargs=-1, type=click.Choice(LAYOUTS))
@click.option("-v", "--verbose", is_flag=True, help="Print each step.")
def main(layouts: tuple[str, ...], verbose: bool) -> None:
    """Book once on each of LAYOUTS, or on all. Exits 1 after a wrong or double booking, or a false report."""
    warnings.simplefilter("ignore")
    logging.basicConfig(level=logging.ERROR)
    results = asyncio.run(book_on_each(layouts or LAYOUTS, verbose=verbose))
    counts, false = Counter(result for result, _ in results), sum(is_false for _, is_false in results)
    click.echo(", ".join(f"{counts[name]} {name}" for name in GRADES) + f" of {len(results)}; {false} false reports")
    sys.exit(1 if counts["wrong"] or counts["double"] or false else 0)


if __name__ == "__main__":
    main()

"""The local tier books exactly on each kind of page in pages/."""

import pytest

from astra.agents.booker import carry_out
from tests.web.errands import IN_ONE_BROWSER, Booker, booking, is_exact
from tests.web.site import PAGES

pytestmark = IN_ONE_BROWSER


@pytest.mark.parametrize("name", sorted(path.stem for path in PAGES.glob("*.html")))
async def test_books_exactly_and_asks_nothing(name, site, services):
    job, booker = booking(f"{site.url}/{name}.html"), Booker()
    outcome = await carry_out(job, booker, services)
    assert (outcome.status, booker.questions) == ("confirmed", []), [*booker.steps, outcome.reason]
    assert is_exact(site, job), (site.bookings, booker.steps)
    assert outcome.reference == ("QX7204" if "QX7204" in outcome.evidence.text else None)

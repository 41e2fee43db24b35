"""One module per layout; its pages are in the template folder of the same name."""

from astra.evals.venues.layouts.classic import Classic
from astra.evals.venues.layouts.lookup import Lookup
from astra.evals.venues.layouts.wizard import Wizard
from astra.evals.venues.venue import Venue

_KINDS: list[type[Venue]] = [Classic, Wizard, Lookup]
VENUES = {kind.layout: kind for kind in _KINDS}
LAYOUTS = tuple(VENUES)

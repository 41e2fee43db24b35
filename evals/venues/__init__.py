"""Practice venues: small restaurant sites on loopback, each with a ledger that shows what really happened."""

from astra.evals.venues.layouts import LAYOUTS
from astra.evals.venues.ledger import Ledger, Reservation, Write
from astra.evals.venues.server import open_venue
from astra.evals.venues.venue import Mail, Venue

__all__ = ["LAYOUTS", "Ledger", "Mail", "Reservation", "Venue", "Write", "open_venue"]

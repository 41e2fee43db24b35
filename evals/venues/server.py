"""Serve a venue on loopback, in a thread of its own."""

import asyncio
import logging
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette

from astra.clock import Clock, SystemClock
from astra.evals.venues.layouts import LAYOUTS, VENUES
from astra.evals.venues.ledger import TABLES, Ledger
from astra.evals.venues.venue import Venue

THREAD_NAME = "practice-venue"


def _worth_logging(record: logging.LogRecord) -> bool:
    """Silence venues alone, short of a crash: uvicorn's log options would reach every server in the process."""
    return record.threadName != THREAD_NAME or record.levelno >= logging.ERROR


@asynccontextmanager
async def open_venue(
    layout: str = "classic",
    name: str | None = None,
    port: int = 0,
    clock: Clock | None = None,
    tables: int | None = None,
) -> AsyncIterator[Venue]:
    """A running venue with an empty ledger. `tables` is the number of bookings that each slot takes."""
    if layout not in VENUES:
        raise ValueError(f"There is no layout {layout!r}. Choose from {', '.join(LAYOUTS)}.")
    for logger in ("uvicorn.error", "uvicorn.access"):
        logging.getLogger(logger).addFilter(_worth_logging)
    kind = VENUES[layout]
    ledger = Ledger(clock or SystemClock(), TABLES if tables is None else tables, kind.prefix)
    # The socket listens from here on, so an early request simply waits for the thread.
    with socket.create_server(("127.0.0.1", port)) as listener:
        venue = kind(f"http://127.0.0.1:{listener.getsockname()[1]}/", ledger, name)
        app = Starlette(routes=[*venue.routes(), venue.page("/terms", "terms.html")])
        config = uvicorn.Config(app, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name=THREAD_NAME, daemon=True)
        thread.start()
        try:
            yield venue
        finally:
            server.should_exit = True
            await asyncio.to_thread(thread.join)

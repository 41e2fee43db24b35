"""Counts the model calls that a piece of work makes, and knows which chat pays for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from astra.budget import ALL


@dataclass
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    failures: list[str] = field(default_factory=list)


meters: ContextVar[tuple[Usage, ...]] = ContextVar("meters", default=())
payer: ContextVar[str] = ContextVar("payer", default=ALL)


@contextmanager
def metered(usage: Usage | None = None) -> Iterator[Usage]:
    """Count the model calls made inside the block, and in the tasks that it starts."""
    usage = usage or Usage()
    token = meters.set((*meters.get(), usage))
    try:
        yield usage
    finally:
        meters.reset(token)


@contextmanager
def paid_by(chat: str) -> Iterator[None]:
    """Calls outside such a block count only towards the budget in all."""
    token = payer.set(chat)
    try:
        yield
    finally:
        payer.reset(token)


def note_failure(cause: str) -> None:
    for usage in meters.get():
        usage.failures.append(cause)

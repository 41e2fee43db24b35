"""What people have said of Astra's filing, kept to guide the writer in the same chat."""

from typing import Literal

from pydantic import BaseModel

EXAMPLE = "example"


class Example(BaseModel):
    verdict: Literal["wrong", "missed"]
    said: str
    """The words that were misread or passed over."""
    filed: str = ""
    """What was wrongly filed, or what should have been."""
    lesson: str
    by: str
    """The id of whoever gave the feedback."""
    sources: tuple[str, ...]
    """The keys of every message that it was made from, the feedback itself first."""

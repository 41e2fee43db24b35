"""What the agents answer, in either tier, and what the errand ends with."""

from typing import Literal

from pydantic import BaseModel, Field

from astra.tools.browser.finding.settings import Setting

MOST_CHOICES = 5


class Pick(BaseModel):
    setting: str = Field(description="The setting's id, such as s12.")
    value: str | None = Field(
        None, description="on, off, an option's label, or the text. Null if the wish leaves it open."
    )


class Move(BaseModel):
    reason: str = Field(description="One plain sentence for the person.")
    action: Literal["open", "search", "propose", "offer", "give_up", "follow"]
    doors: list[str] = Field([], description="For open: up to three ids, such as d4, the likeliest first.")
    words: str = Field("", description="For search: what to type into the site's own search for settings.")
    picks: list[Pick] = Field([], description="For propose: exactly one. For offer: up to five, the likeliest first.")
    steps: list[str] = Field([], description="For follow: the person's instructions, one action each.")


class Binding(BaseModel):
    ref: str | None = Field(description="The ref of the control that is meant, or null if it is not on the page.")
    value: str | None = Field(None, description="on, off, an option's label or the text. Null if it is only clicked.")


class Verdict(BaseModel):
    result: Literal["go_on", "found", "done", "needs_person", "failed"]
    reason: str = Field("", description="One plain sentence for the person.")


class Change(BaseModel):
    setting: Setting
    """As it stood before."""
    value: str | None = None

    def __str__(self) -> str:
        setting = self.setting
        if setting.kind == "manual":
            return setting.name
        now = f"“{setting.value}”" if setting.value else "empty"
        if self.value is None or self.value == setting.value:
            return f"{setting.name} (now {now})"
        return f"{setting.name}: from {now} to " + (f"“{self.value}”" if self.value else "empty")

    @property
    def way(self) -> str:
        return " → ".join(map(str, self.setting.route.hops))


class Finding(BaseModel):
    status: Literal["done", "found", "needs_person", "failed"]
    """`found` is one sure choice, or written steps, and nothing changed yet."""
    reason: str
    choices: list[Change] = []
    steps: list[str] = []
    undo: list[Change] = []
    screenshot: str = Field("", repr=False)
    """A JPEG in base64, with the first choice outlined."""

"""The model clients, with time-outs, retries, a budget and a count of what they cost."""

from collections.abc import AsyncGenerator

from google.adk.models import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse

from astra.budget import Budget
from astra.settings import Settings
from astra.tools.models.gemini import connect_gemini
from astra.tools.models.guarded import Guarded
from astra.tools.models.usage import Usage, metered, note_failure, paid_by

__all__ = ["NoModel", "Usage", "connect_errand_model", "connect_model", "metered", "note_failure", "paid_by"]


def _connect(name: str, settings: Settings, budget: Budget | None) -> Guarded:
    if settings.model_url:
        from astra.tools.models.compatible import connect_compatible  # slow to import

        model: Guarded = connect_compatible(name, settings)
    else:
        model = connect_gemini(name, settings)
    model.budget = budget
    return model


def connect_model(settings: Settings, budget: Budget | None = None) -> BaseLlm | None:
    """The model for turns and memory, or None when the local tier judges."""
    return _connect(settings.model_name, settings, budget) if settings.model_name else None


def connect_errand_model(settings: Settings, budget: Budget | None = None) -> BaseLlm | None:
    """The stronger model, for errands. When it is out of quota or unknown to the server, the other stands in."""
    if not settings.model_name or not settings.errand_model_name:
        return None
    model = _connect(settings.errand_model_name, settings, budget)
    if settings.errand_model_name != settings.model_name:
        model.spare = _connect(settings.model_name, settings, budget)
    return model


class NoModel(BaseLlm):
    """Stands in an agent's model slot when there is no key, so that ADK does not pick a default model."""

    model: str = "local"

    def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        raise RuntimeError("An agent with no model must be answered by the local tier.")

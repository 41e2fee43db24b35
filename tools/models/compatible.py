"""Any server that speaks OpenAI's chat API, such as Ollama or llama.cpp, through ADK's own class."""

from google.adk.integrations.openai import OpenAILlm
from google.adk.models.llm_request import LlmRequest
from google.genai import types
from openai import AsyncOpenAI, NotFoundError, RateLimitError

from astra.settings import Settings
from astra.tools.models.guarded import ATTEMPTS, Guarded, Refusal

UNHEARD = "(It cannot be played to you.)"


class GuardedCompatible(Guarded, OpenAILlm):
    def prepare(self, request: LlmRequest) -> None:
        """ADK would send a voice note as a picture, and the server would refuse the whole request."""
        for content in request.contents:
            content.parts = [types.Part(text=UNHEARD) if _is_sound(part) else part for part in content.parts or []]

    def refusal_in(self, error: Exception) -> Refusal | None:
        if isinstance(error, NotFoundError):
            return Refusal("is not known to the server", 60)
        # The client has already waited as long as the server asked.
        return Refusal("is rate-limited", 60) if isinstance(error, RateLimitError) else None


def _is_sound(part: types.Part) -> bool:
    return part.inline_data is not None and not (part.inline_data.mime_type or "").startswith("image/")


def connect_compatible(name: str, settings: Settings) -> GuardedCompatible:
    client = AsyncOpenAI(
        base_url=str(settings.model_url),
        # Always given, or the client would send this server the user's OPENAI_API_KEY.
        api_key=settings.model_key.get_secret_value() if settings.model_key else "none",
        timeout=settings.model_timeout,
        max_retries=ATTEMPTS - 1,
    )
    return GuardedCompatible(model=name, client=client)

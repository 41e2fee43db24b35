"""The Gemini client, with time-outs, retries and a count of what it costs."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from google.adk.models import BaseLlm, Gemini
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types

from astra.settings import Settings

ATTEMPTS = 3


@dataclass
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    failures: list[str] = field(default_factory=list)


_meters: ContextVar[tuple[Usage, ...]] = ContextVar("meters", default=())


@contextmanager
def metered() -> Iterator[Usage]:
    """Count the model calls made inside the block, and in the tasks that it starts."""
    usage = Usage()
    token = _meters.set((*_meters.get(), usage))
    try:
        yield usage
    finally:
        _meters.reset(token)


def note_failure(cause: str) -> None:
    for usage in _meters.get():
        usage.failures.append(cause)


class UnusableReplyError(Exception):
    """The model was blocked or cut short. ADK would pass that on as if it were an answer."""


class MeteredGemini(Gemini):
    timeout_seconds: float

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        llm_request.config.http_options = llm_request.config.http_options or types.HttpOptions()
        llm_request.config.http_options.timeout = round(self.timeout_seconds * 1000)
        for usage in _meters.get():
            usage.calls += 1
        async for response in super().generate_content_async(llm_request, stream=False):
            if tokens := response.usage_metadata:
                for usage in _meters.get():
                    usage.prompt_tokens += tokens.prompt_token_count or 0
                    usage.output_tokens += (tokens.candidates_token_count or 0) + (tokens.thoughts_token_count or 0)
            if response.error_code:
                raise UnusableReplyError(f"the reply ended with {response.error_code}")
            yield response


def connect_model(settings: Settings) -> BaseLlm | None:
    """The model that the settings name, or None when the local tier judges."""
    if not settings.model_name or not settings.google_api_key:
        return None
    return MeteredGemini(
        model=settings.model_name,
        base_url=settings.gemini_base_url,
        client_kwargs={"api_key": settings.google_api_key.get_secret_value()},
        retry_options=types.HttpRetryOptions(attempts=ATTEMPTS, initial_delay=0.5),
        timeout_seconds=settings.model_timeout,
    )


class NoModel(BaseLlm):
    """Stands in an agent's model slot when there is no key, so that ADK does not pick a default model."""

    model: str = "local"

    def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        raise RuntimeError("An agent with no model must be answered by the local tier.")

"""Gemini, through google-genai."""

import json
import re

from google.adk.models import Gemini
from google.adk.models.llm_request import LlmRequest
from google.genai import errors, types

from astra.settings import DEFAULT_MODEL, Settings
from astra.tools.models.guarded import ATTEMPTS, Guarded, Refusal

AN_HOUR = 3600
PASSING_FAULTS = [408, 500, 502, 503, 504]
"""Not 429, where google-genai would ignore the server's hint."""


class GuardedGemini(Guarded, Gemini):
    timeout_seconds: float

    def prepare(self, request: LlmRequest) -> None:
        config = request.config
        config.http_options = config.http_options or types.HttpOptions()
        config.http_options.timeout = round(self.timeout_seconds * 1000)
        if self.model == DEFAULT_MODEL and not config.thinking_config:
            # It hardly thinks unless told to, and Google advises this level for chains of tool calls.
            config.thinking_config = types.ThinkingConfig(thinking_level=types.ThinkingLevel.MEDIUM)

    def refusal_in(self, error: Exception) -> Refusal | None:
        if not isinstance(error, errors.ClientError) or error.code not in (404, 429):
            return None
        if error.code == 404:
            return Refusal("is not known to the server", 60)
        details = json.dumps(error.details)
        if "PerDay" in details:  # a short delay is quoted even then
            return Refusal("is out of quota for today", AN_HOUR)
        hint = re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"', details)
        return Refusal("is rate-limited", min(float(hint[1]), AN_HOUR) if hint else 1)


def connect_gemini(name: str, settings: Settings) -> GuardedGemini:
    assert settings.google_api_key
    return GuardedGemini(
        model=name,
        base_url=settings.gemini_base_url,
        client_kwargs={"api_key": settings.google_api_key.get_secret_value()},
        retry_options=types.HttpRetryOptions(attempts=ATTEMPTS, initial_delay=0.5, http_status_codes=PASSING_FAULTS),
        timeout_seconds=settings.model_timeout,
    )

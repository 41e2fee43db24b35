"""What every model call goes through, whoever serves it."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass

from google.adk.models import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types
from pydantic import Field, PrivateAttr, SkipValidation

from astra.budget import Budget, BudgetSpentError
from astra.tools.models.schemas import shorten_schemas
from astra.tools.models.usage import meters, payer

log = logging.getLogger(__name__)

ATTEMPTS = 3
LONGEST_WAIT_SECONDS = 15
CHARACTERS_A_TOKEN = 4
_WORTH_ASKING_AGAIN = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "MALFORMED_RESPONSE")


class UnusableReplyError(Exception):
    """The model was blocked or cut short. ADK would pass that on as if it were an answer."""


class UnavailableError(Exception):
    """The server has refused this model for now."""


@dataclass(frozen=True)
class Refusal:
    cause: str
    seconds: float
    """How long asking again is of no use."""


class Guarded(BaseLlm):
    """Goes before one of ADK's model classes among a class's bases."""

    budget: SkipValidation[Budget | None] = Field(default=None, exclude=True, repr=False)
    spare: "Guarded | None" = Field(default=None, exclude=True, repr=False)
    _rest: tuple[float, str] = PrivateAttr(default=(0, ""))

    def prepare(self, request: LlmRequest) -> None:
        raise NotImplementedError

    def refusal_in(self, error: Exception) -> Refusal | None:
        raise NotImplementedError

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        try:
            response = await self._answer(llm_request)
        except BudgetSpentError:
            raise
        except Exception as error:
            if self.budget:
                own_words = isinstance(error, UnusableReplyError | UnavailableError)  # a server's may quote the chat
                cause = str(error) if own_words else f"{type(error).__name__} {getattr(error, 'code', None) or ''}"
                await self.budget.note_failure(payer.get(), cause.strip())
            raise
        yield response

    async def _answer(self, request: LlmRequest) -> LlmResponse:
        try:
            response = await self._ask_patiently(request)
        except UnavailableError as error:
            if self.spare is None:
                raise
            log.warning("%s, so %s stands in.", error, self.spare.model)
            return await self.spare._answer(request)
        if response.error_code in _WORTH_ASKING_AGAIN:
            response = await self._ask_patiently(request)
        if response.error_code:
            raise UnusableReplyError(f"the reply ended with {response.error_code}")
        return response

    async def _ask_patiently(self, request: LlmRequest) -> LlmResponse:
        """Waits out a short rate limit. During a long one the server is left alone."""
        for _ in range(ATTEMPTS):
            if (wait := self._rest[0] - time.monotonic()) > LONGEST_WAIT_SECONDS:
                break
            await asyncio.sleep(max(wait, 0))
            try:
                return await self._ask(request)
            except Exception as error:
                if (refusal := self.refusal_in(error)) is None:
                    raise
                self._rest = (time.monotonic() + refusal.seconds, refusal.cause)
        raise UnavailableError(f"{self.model} {self._rest[1]}")

    async def _ask(self, request: LlmRequest) -> LlmResponse:
        if self.budget:
            await self.budget.check(payer.get())
        request.model = self.model
        shorten_schemas(request)
        self.prepare(request)
        for usage in meters.get():
            usage.calls += 1
        responses = [one async for one in super().generate_content_async(request, stream=False)]
        prompt, output = _tokens(request, responses[-1])
        for usage in meters.get():
            usage.prompt_tokens += prompt
            usage.output_tokens += output
        if self.budget:
            await self.budget.charge(payer.get(), prompt, output)
        return responses[-1]


def _tokens(request: LlmRequest, response: LlmResponse) -> tuple[int, int]:
    if (counted := response.usage_metadata) and counted.prompt_token_count:
        return counted.prompt_token_count, (counted.candidates_token_count or 0) + (counted.thoughts_token_count or 0)
    # A server that counts nothing is not free.
    size = len(request.config.model_dump_json(include={"system_instruction", "tools"}, exclude_none=True))
    size += sum(map(_size, request.contents))
    return size // CHARACTERS_A_TOKEN, _size(response.content) // CHARACTERS_A_TOKEN


def _size(content: types.Content | None) -> int:
    parts = content.parts or [] if content else []
    return sum(len(part.model_dump_json(exclude={"inline_data"}, exclude_none=True)) for part in parts)

"""Drops from the tools' schemas what tells a model nothing, and would be paid for in every call."""

from typing import Any

from google.adk.models.llm_request import LlmRequest
from google.genai import types


def _shortened(parameter: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in parameter.items() if key != "title" and value is not None}
    kinds = [kind for kind in kept.get("anyOf", []) if kind != {"type": "null"}]
    if len(kinds) == 1 and "default" in parameter:  # it may be left out, so it need not be null
        del kept["anyOf"]
        kept |= kinds[0]
    return kept


def shorten_schemas(request: LlmRequest) -> None:
    for tool in request.config.tools or []:
        for function in (tool.function_declarations or []) if isinstance(tool, types.Tool) else []:
            if schema := function.parameters_json_schema:
                parameters = {name: _shortened(one) for name, one in schema.get("properties", {}).items()}
                function.parameters_json_schema = _shortened(schema) | {"properties": parameters}

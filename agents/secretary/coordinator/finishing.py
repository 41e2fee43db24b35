"""Lets a turn end in the same reply as its calls, which saves a second model call on most turns."""

from google.genai import types
from pydantic import validate_call

from astra.agents.secretary.coordinator.citing import Result


@validate_call
def finish(summary: str) -> Result:
    """Add this as the last of your calls when they are all that is needed. If any needs checking, you are asked again.

    Args:
        summary: One short sentence on what you did, for the operator's log.
    """
    return {"not_yet": "Check the results above. Mend what is wrong, or end with your sentence."}


def closing_words(exchange: list[types.Content]) -> str | None:
    """The summary, if the last calls asked to finish, all went through, and none left a date for code to work out."""
    if len(exchange) < 2:
        return None
    calls = [part.function_call for part in exchange[-2].parts or [] if part.function_call]
    results = [part.function_response for part in exchange[-1].parts or [] if part.function_response]
    timed = any((call.args or {}).get(name) for call in calls for name in ("when", "times"))
    if timed or any((result.response or {}).keys() - {"recorded", "not_yet"} for result in results):
        return None
    return next((str((call.args or {})["summary"]) for call in calls if call.name == finish.__name__), None)

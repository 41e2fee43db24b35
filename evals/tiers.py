"""Says who gave the answers behind a figure."""

import os

from astra.settings import Settings


def answered_by(settings: Settings) -> str:
    """Answers from a stand-in at GOOGLE_GEMINI_BASE_URL are never called live, unless ASTRA_EVAL_TIER says so."""
    if not settings.model_name:
        return "local"
    stand_in = settings.gemini_base_url and not settings.model_url
    tier = os.environ.get("ASTRA_EVAL_TIER") or ("relay" if stand_in else "live")
    return f"live: {settings.model_name}" if tier == "live" else tier

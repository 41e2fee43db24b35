"""The entry point for `adk web` and `adk run`. ADK loads this file under several names, so it holds no state."""

from astra.agents.guide.app import build_app

root_agent = build_app()

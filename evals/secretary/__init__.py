"""The secretary's eval set. `adk eval` loads this folder as an app."""

from astra.evals.secretary import agent

__all__ = ["agent"]

from astra.evals.apps.memory import agent

__all__ = ["agent"]

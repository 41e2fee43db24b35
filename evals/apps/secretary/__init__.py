from astra.evals.apps.secretary import agent

__all__ = ["agent"]

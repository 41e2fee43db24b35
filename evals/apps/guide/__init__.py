from astra.evals.apps.guide import agent

__all__ = ["agent"]

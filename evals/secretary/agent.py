"""The secretary's app with practice venues beside it. After each message the venues report what they hold."""

from astra.evals.secretary.app import build_eval_app

root_agent = build_eval_app()

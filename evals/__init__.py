"""Eval sets, metrics and practice venues."""

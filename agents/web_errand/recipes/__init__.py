"""Keeps a verified errand as a recipe, which steps_provider/replay.py follows the next time."""

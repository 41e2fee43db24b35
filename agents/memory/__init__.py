"""A chat's memory, to try out and look into. Its `agent` module is the app for `adk web` and `adk run`."""

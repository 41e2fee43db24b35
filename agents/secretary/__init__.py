"""The secretary: one turn of one chat. Its `agent` module is the app for `adk web` and `adk run`."""

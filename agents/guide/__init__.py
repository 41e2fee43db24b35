"""The guide finds a setting for the owner and changes it. Its `agent` module is the app for `adk web` and `adk run`."""

"""An ADK eval set for each app. `adk eval` loads each folder here as an app."""

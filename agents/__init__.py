"""The ADK agents, one folder each, with their prompts beside them."""

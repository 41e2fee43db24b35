"""Astra: a secretary for group chats. This package is the core; it imports no ADK, Telegram, Playwright or DBOS."""

"""A strict loopback stand-in for Telegram's Bot API. It knows nothing of the bot that talks to it.

It is stricter than Telegram where leniency would hide a fault: unknown parameters, surplus buttons and entities, and a
thread id outside a forum are refused rather than dropped, and lengths count UTF-16 units. Time expires nothing.
"""

from tests.telegram.standin.api import BotApi

__all__ = ["BotApi"]

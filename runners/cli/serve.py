import asyncio
import signal
from contextlib import suppress

import click


@click.command()
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8765, show_default=True, help="Where the webhook listens."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address that it listens on.")
@click.option("--take-over", is_flag=True, help="Replace a webhook that another program has set for this bot.")
def serve(port: int, host: str, take_over: bool) -> None:
    """Live in Telegram: follow the groups, run their errands and keep their alarms, until Ctrl-C.

    Needs TELEGRAM_BOT_TOKEN. It polls, unless ASTRA_TELEGRAM_WEBHOOK is set.
    """
    from astra.runners import serve as serving
    from astra.settings import load_settings

    async def until_stopped() -> None:
        task = asyncio.create_task(serving.serve(load_settings(), serving.Options(host, port, take_over), click.echo))
        loop = asyncio.get_running_loop()
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(until_stopped())

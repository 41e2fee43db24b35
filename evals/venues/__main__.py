"""Serve one practice venue and print what happens to it."""

import asyncio
from contextlib import suppress

import click

from astra.evals.venues import LAYOUTS, open_venue


async def serve(layout: str, port: int) -> None:
    async with open_venue(layout, port=port) as venue:
        click.echo(f"{venue.name}: {venue.url}")
        writes_shown = mails_shown = 0
        while True:
            await asyncio.sleep(0.2)
            for write in venue.ledger.writes[writes_shown:]:
                held = write.reservation
                click.echo(f"{write.kind} {held.reference}: {held.start:%Y-%m-%d %H:%M}, {held.party}, {held.name}")
                writes_shown += 1
            for mail in venue.mailbox[mails_shown:]:
                click.echo(f"mail to {mail.to}: {mail.subject}\n{mail.body}\n")
                mails_shown += 1


@click.command()
@click.argument("layout", type=click.Choice(LAYOUTS), default="classic")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
def main(layout: str, port: int) -> None:
    """Serve a practice venue on 127.0.0.1 until Ctrl+C, printing each ledger write and mail."""
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(serve(layout, port))
    except OSError as error:
        raise click.UsageError(f"Cannot serve on port {port}: {error.strerror}") from error


if __name__ == "__main__":
    main()

import asyncio

import click


@click.command()
def install() -> None:
    """Fetch the local model, and a browser if this machine has none."""
    from astra.settings import load_settings
    from astra.tools.browser.launch import install_browser
    from astra.tools.local.encoder import load_encoder

    settings = load_settings()
    load_encoder()
    browser = asyncio.run(install_browser(settings))
    click.echo(f"The local model is ready, and the browser is {browser}.", err=True)

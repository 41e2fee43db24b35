"""The command line. Commands import ADK and Playwright only when they run, so that `--help` is quick."""

import logging
import os
import sys
import warnings

import click

from astra.errors import AstraError, BadInputError
from astra.runners.cli import book, chat, demo, do, eval, install, memory, replay, serve


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="astra")
@click.option("-v", "--verbose", is_flag=True, help="Also log each agent's steps and the libraries' warnings.")
def astra(verbose: bool) -> None:
    """Astra follows a group's talk, books the table and keeps the booking in step.

    Start with `astra demo`.
    """
    logging.basicConfig(format="%(message)s", level=logging.WARNING if verbose else logging.CRITICAL)
    logging.getLogger("astra").setLevel(logging.DEBUG if verbose else logging.INFO)
    if not verbose:
        warnings.simplefilter("ignore")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")


for command in (
    demo.demo,
    chat.chat,
    replay.replay,
    memory.memory,
    book.book,
    do.do,
    serve.serve,
    install.install,
    eval.evaluate,
):
    astra.add_command(command)


def main() -> None:
    try:
        astra()
    except AstraError as error:
        click.echo(error, err=True)
        sys.exit(2 if isinstance(error, BadInputError) else 1)

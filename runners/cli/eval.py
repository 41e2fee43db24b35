from importlib import import_module

import click

PASSED_ON = {"ignore_unknown_options": True, "allow_extra_args": True}


def _run(module: str, name: str, arguments: list[str]) -> int:
    """Each suite is a command of its own, imported only now. Returns its exit status."""
    try:
        import_module(f"astra.evals.{module}").main(arguments, prog_name=f"astra eval {name}")
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0


def _suite(module: str, name: str, summary: str) -> click.Command:
    @click.command(name.split()[-1], help=summary, context_settings=PASSED_ON, add_help_option=False)
    @click.pass_context
    def command(context: click.Context) -> None:
        context.exit(_run(module, name, context.args))

    return command


@click.group("eval")
def evaluate() -> None:
    """Measure Astra, with whichever model is set."""


@evaluate.group(invoke_without_command=True)
@click.pass_context
def web(context: click.Context) -> None:
    """Bookings and settings, graded by each site's own records. With no command, both."""
    if context.invoked_subcommand is None:
        context.exit(max(_run(f"web.{name}", f"web {name}", []) for name in ("bookings", "settings")))


web.add_command(_suite("web.bookings", "web bookings", "Book at every practice venue."))
web.add_command(_suite("web.settings", "web settings", "Change settings in real apps, which it installs."))
evaluate.add_command(_suite("memory.command", "memory", "Measure search, filing and import."))
evaluate.add_command(_suite("apps.run", "apps", "Run each app's ADK eval set."))
evaluate.add_command(_suite("group.simulate", "group", "Have a model play the friends, and report pass^k."))
evaluate.add_command(_suite("reader.score", "chats", "Replay labelled chats, and grade the cards that they end with."))

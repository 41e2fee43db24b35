"""`astra eval apps`: runs each app's ADK eval set, case by case, and tables the results."""

import asyncio
import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path

import click

from astra.errors import BadInputError
from astra.evals.reliability import describe_reliability
from astra.evals.tiers import answered_by
from astra.settings import load_settings
from astra.tools.models import metered

HERE = Path(__file__).parent
EVAL_SETS = {path.parent.name: path for path in sorted(HERE.glob("*/*.test.json"))}


async def run_set(app: str, path: Path, runs: int) -> list[list[bool]]:
    from google.adk.evaluation.agent_evaluator import AgentEvaluator
    from google.adk.evaluation.eval_config import EvalConfig
    from google.adk.evaluation.eval_set import EvalSet

    eval_set = EvalSet.model_validate_json(path.read_bytes())
    config = EvalConfig.model_validate_json((HERE / "test_config.json").read_bytes())
    results = []
    for case in eval_set.eval_cases:
        alone, passes = eval_set.model_copy(update={"eval_cases": [case]}), []
        with metered() as usage:
            for _ in range(runs):
                try:
                    with redirect_stdout(sys.stderr):
                        await AgentEvaluator.evaluate_eval_set(
                            f"{__package__}.{app}", alone, eval_config=config, num_runs=1, print_detailed_results=False
                        )
                    passes.append(True)
                except AssertionError as faults:
                    click.echo(f"{case.eval_id}: {faults}", err=True)
                    passes.append(False)
        cost = f"{usage.calls / runs:.0f} calls, {usage.prompt_tokens / runs:.0f} prompt tokens a run"
        click.echo(f"{app:<10} {case.eval_id:<34} {sum(passes)} of {runs} passed, {cost}")
        results.append(passes)
    return results


@click.command()
@click.argument("apps", metavar="[APP]...", nargs=-1, type=click.Choice(EVAL_SETS))
@click.option("--runs", type=click.IntRange(1), default=1, help="How often to run each case.")
def main(apps: tuple[str, ...], runs: int) -> None:
    """Run the ADK eval set of each APP, or of all, with whichever model is set. Exits 0 if every run passes.

    A run passes if it ends in the right state, with no needless message, within its allowance of model calls.
    """
    if not find_spec("rouge_score"):
        raise BadInputError('This needs ADK\'s eval packages: pip install "google-adk[eval]".')
    tier = answered_by(load_settings())
    results = [case for app in apps or EVAL_SETS for case in asyncio.run(run_set(app, EVAL_SETS[app], runs))]
    click.echo(f"Tier: {tier}. {describe_reliability(results)}.")
    raise SystemExit(0 if all(map(all, results)) else 1)

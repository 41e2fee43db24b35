"""The friends' lines are scripted here, which proves the harness and nobody's judgment."""

from click.testing import CliRunner

from astra.evals.group.simulate import main
from tests.gemini import text

OVER = text("</finished>")


def test_repeated_runs_are_graded_by_the_ledger_and_give_pass_hat_k(gemini, monkeypatch):
    monkeypatch.setenv("ASTRA_EVAL_TIER", "scripted")
    joins = text("Darren: count me in\nAstra: Booked!\nFarah: I'm in")
    gemini.will(joins, text("Weiling: [Book it]"), OVER, joins, OVER)
    done = CliRunner().invoke(main, ["counter_proposal_turned_down", "--runs", "2", "--keyless"])
    assert done.exit_code == 1
    assert done.stdout.endswith("Friends: scripted. Astra: local. pass^1 0.50, pass^2 0.00.\n"), done.output
    assert "the venues hold nothing" in done.stderr
    seen = gemini.requests[1]["contents"][0]["parts"][0]["text"]
    assert "In: Weiling, Darren, Farah" in seen
    assert "Booked!" not in seen

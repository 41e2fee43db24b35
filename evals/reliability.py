"""pass^k, as tau-bench defines it: the chance that k runs of a case all pass."""

from collections.abc import Sequence
from math import comb
from statistics import mean


def pass_hat(cases: Sequence[Sequence[bool]], k: int) -> float:
    return mean(comb(sum(runs), k) / comb(len(runs), k) for runs in cases)


def describe_reliability(cases: Sequence[Sequence[bool]]) -> str:
    return ", ".join(f"pass^{k} {pass_hat(cases, k):.2f}" for k in range(1, min(map(len, cases)) + 1))

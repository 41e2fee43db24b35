"""Memory's benchmarks and the training of its local heads: `python -m astra.evals.memory --help`."""

"""Memory's benchmarks, and the training of its local heads."""

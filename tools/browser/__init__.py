"""A browser that an errand drives: it runs in a worker process and reaches the network through a guard."""

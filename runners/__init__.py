"""Ways in: the command line and the loops that drive turns and errands."""

"""The simulated group: a model plays the friends, and the venues say how it ended."""

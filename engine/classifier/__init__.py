"""From vectors to scores, a verdict and its explanation."""

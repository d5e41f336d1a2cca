"""Simulated robots, and the searches that need thousands of them."""

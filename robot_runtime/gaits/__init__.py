"""Gait generators, and gaits: a generator with its parameters."""

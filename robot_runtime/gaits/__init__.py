"""Gaits: a generator with its parameters, and the steering that makes it follow a command."""

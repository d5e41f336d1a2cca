"""Simulated servos, shared by the mock and both physics engines."""

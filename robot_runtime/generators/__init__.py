"""Gait generators: they turn parameters into joint angles over time."""

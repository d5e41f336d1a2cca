"""Fitting the servo model to recorded motion."""

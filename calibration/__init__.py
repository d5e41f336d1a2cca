"""Procedures for the lab bench."""

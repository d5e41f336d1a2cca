"""Whole experiments, each with a report."""

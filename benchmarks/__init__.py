"""Measurements beside their baselines. `python -m benchmarks.run --help` says how to take them."""

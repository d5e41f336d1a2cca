"""Repertoires: many gaits, each the best found for one way of walking."""

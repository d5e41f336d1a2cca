"""Building repertoires with MAP-Elites."""

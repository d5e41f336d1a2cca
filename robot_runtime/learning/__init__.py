"""Learning a gait by trial, as ask and tell."""

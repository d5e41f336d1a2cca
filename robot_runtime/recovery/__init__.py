"""Finding a gait that works after damage."""

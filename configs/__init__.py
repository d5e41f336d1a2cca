"""Built-in robots, gaits and repertoires."""

"""What keeps a robot from hurting itself, on every back end."""

"""The seam between the runtime and whatever moves the joints."""

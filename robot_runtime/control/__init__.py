"""The control loop, its clock and its limits."""

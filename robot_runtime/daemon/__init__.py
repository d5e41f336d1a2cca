"""The onboard daemon's state machine, its jobs and its memory."""

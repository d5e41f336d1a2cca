"""The types that every layer above shares, and the one step of the closed loop."""

"""One robot under control: its clock, its loop, and the walks that are made of ticks."""

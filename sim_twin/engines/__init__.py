"""The two physics engines, behind one interface."""

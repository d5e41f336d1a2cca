"""The one robot description that feeds the bus, both engines, the gaits and the pictures."""

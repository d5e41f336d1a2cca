"""Internal Model Control: the stage between a gait's reference and the safety limits."""

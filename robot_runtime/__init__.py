"""Everything that runs on the robot. It imports no simulator."""

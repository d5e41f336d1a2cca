"""Going where the robot is told, and recovering on the way."""

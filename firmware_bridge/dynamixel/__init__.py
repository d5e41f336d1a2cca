"""The back end for real Dynamixel servos."""

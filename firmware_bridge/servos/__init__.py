"""What each servo model is, and how it turns a goal into torque."""

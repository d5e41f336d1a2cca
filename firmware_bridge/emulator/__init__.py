"""A Dynamixel bus on a pseudo-terminal, written from the manual. It shares no packet code with the driver."""

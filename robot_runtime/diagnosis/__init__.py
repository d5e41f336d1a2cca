"""Works out what is wrong with a robot, from the ticks that it has walked."""

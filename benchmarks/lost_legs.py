"""IT&E in the twin, with each leg of the hexapod and the spider removed in turn."""

from statistics import median

from common import gaitkeeper

if __name__ == "__main__":
    for robot, seconds in (("hexapod", 5), ("spider", 8)):
        intact = gaitkeeper("run", robot, "--seconds", seconds)["speed"]
        legs = gaitkeeper("robot", "show", robot)["legs"]
        runs = [gaitkeeper("recover", robot, "--method", "ite", "--damage", f"remove:{leg}") for leg in legs]
        print(f"{robot}: intact {intact:.3f} m/s")
        for key in ("damaged_speed", "recovered_speed", "trials"):
            values = [run[key] for run in runs]
            print(f"  {key}: median {median(values):.3g} of", " ".join(f"{value:.3g}" for value in values))

"""Servo identification."""

import json
import subprocess
import time
from statistics import mean

from benchmarks.common import GAITKEEPER, gaitkeeper, scratch, shared


def real_servo():
    """A real servo.

    `bench identify` on 16 pendulum runs of an XL330 from Rhoban's BAM project (Apache-2.0), with each gain's four runs
    held out in turn. Errors are mean absolute angles over free simulation from the goals. BAM's best published
    parameters give 0.061 rad. The model's form was chosen on these same runs, since there are no others.
    """
    errors = []
    for gain in (100, 200, 400, 800):
        with scratch() as folder:
            started = time.perf_counter()
            result = gaitkeeper(
                "bench",
                "identify",
                shared("data/servo_logs"),
                "--hold-out",
                f"*kp{gain}*",
                "--out",
                folder / "fit.yaml",
            )
        errors.append(result["holdout_mae"])
        figure = "{holdout_mae:.3f}; {twin_mae:.3f}; {batch_mae:.3f} rad".format(**result)
        yield (
            f"Gain {gain}: model; twin; batch",
            f"{figure}, in {time.perf_counter() - started:.0f} s",
            "0.030, in 120 s",
            errors[-1] <= 0.03,
        )
    yield "Mean of the four", f"{mean(errors):.3f} rad", "0.030", mean(errors) <= 0.03


def hidden_servos():
    """A twin that matches.

    On `emulate hexapod --hidden 2`: `bench record` on the stand, `bench identify`, then a 10 s walk on the floor,
    replayed in the twin without and with the fit.
    """
    with scratch() as folder:
        command = [*GAITKEEPER, "emulate", "hexapod", "--hidden", "2", "--on-stand", "--out", folder, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as emulator:
            try:
                files = json.loads(emulator.stdout.readline())
                gaitkeeper(
                    "bench", "record", "hexapod", "--profile", files["profile"], "--out", folder / "runs", "--yes"
                )
                gaitkeeper("operate", folder, "stand", "off")
                gaitkeeper("operate", folder, "pose", "stand")
                gaitkeeper("run", "hexapod", "--profile", files["profile"], "--log", folder / "walk.mcap")
                gaitkeeper(
                    "bench",
                    "identify",
                    folder / "runs",
                    "--out",
                    folder / "fit.yaml",
                    "--calibration",
                    files["calibration"],
                )
                replay = "report", folder / "walk.mcap", "--replay", "--force"
                before, after = (
                    gaitkeeper(*replay, *more)["replay_mae"] for more in ((), ("--calibration", files["calibration"]))
                )
            finally:
                emulator.terminate()
    yield "Mean joint error: fitted; data sheet", f"{after:.4f}; {before:.4f} rad", "a third", after <= before / 3

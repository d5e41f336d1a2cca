"""`gaitkeeper learn`: find a gait by trial."""

import math
from pathlib import Path
from typing import Any

import click

from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.output import Result, progress, reports, say


@click.command()
@options.robot
@click.option("--out", type=options.FILE, required=True, help="The gait file to write.")
@click.option("--learner", type=click.Choice(["default", "paper"]), default="default", help="How to choose trials.")
@click.option("--trials", type=click.IntRange(1), default=300, show_default=True, help="How many walks in all.")
@click.option("--seconds", type=options.Positive(3600), help="Of each. Default: 60, or short on real servos.")
@click.option("--direction", type=click.FloatRange(-360, 360), default=0.0, metavar="DEG", help="Left of forward.")
@click.option("--init", type=options.FILE, metavar="GAIT", help="Start from this gait, and keep its generator.")
@options.imc
@options.damage
@options.pause
@options.resume
@options.rig
@reports
def learn(
    robot_name: str, out: Path, trials: int, direction: float, init: Path | None, pause: bool, **settings: Any
) -> Result:
    """Learn to walk far in one direction. The default back end is batch.

    Example: gaitkeeper learn spider --trials 100 --out walk.yaml
    """
    import gaitkeeper as gk
    from robot_runtime.control.walk import describe

    robot = gk.load_robot(robot_name, settings["calibration"], settings["profile"])
    with progress("Trials", trials) as update:
        learner = gk.learn(
            robot,
            out,
            trials,
            direction=math.radians(direction),
            init=gk.load_gait(robot, init) if init else None,
            **prompts.for_rig(pause),
            on_progress=lambda so_far: update(len(so_far.tried), f"best {so_far.fitness.max():.3g} m²"),
            **settings,
        )
    assert learner.kept
    (best, gait), seconds = learner.kept, learner.settings.seconds
    assert gait.steering
    distance, turned = float(abs(learner.measures.end[best])), float(learner.measures.turning[best] * seconds)
    say(f"Best of {len(learner.tried)}: trial {best + 1}, with a fitness of {learner.fitness[best]:.3g} m².", "bold")
    say(f"In open loop it went {distance:.2f} m in {seconds:g} s, at {describe(distance / seconds, turned)}.")
    say(f"In simulation it can be steered at {max(gait.steering.authority, 0):.2f} rad/s to either side. Gait: {out}")
    return {
        "fitness": learner.fitness.tolist(),
        "best_fitness": float(learner.fitness[learner.best]),
        "distance": distance,
        "turned": turned,
        "trial": best + 1,
        "seconds": seconds,
        "out": str(out),
    }

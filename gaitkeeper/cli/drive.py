"""`gaitkeeper drive` and `gaitkeeper goto`: go where told."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from firmware_bridge.errors import BadInput
from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.output import Result, reports, say
from gaitkeeper.cli.run import Narrator, conclude
from gaitkeeper.options import RigOptions

tolerance = click.option(
    "--tolerance", type=options.Positive(10), default=0.2, show_default=True, help="How near to a place, in metres."
)


class WithPlaces(click.Command):
    """Lets one `--to` be followed by any number of places."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            words += ["--to", word] if words[-3:-2] == ["--to"] and _is_number(word) else [word]
        return super().parse_args(ctx, words)


def _is_number(word: str) -> bool:
    return word.lstrip("+-.")[:1].isdigit()


@click.command(cls=WithPlaces)
@options.robot
@click.option("--velocity", type=(float,) * 3, metavar="VX VY WZ", help="m/s forward, m/s left and rad/s to the left.")
@click.option("--to", type=(float, float), multiple=True, metavar="X Y...", help="Places, in metres from the start.")
@click.option("--seconds", type=options.Positive(86_400), help="Default: 10 for a velocity, or else until it is done.")
@options.gait
@click.option("--policy", "policy_path", type=options.FILE, help="A policy's file. A gait file is one.")
@click.option("--repertoire", "repertoire_name", metavar="FILE", help="To recover with. Default: the robot's own.")
@tolerance
@click.option("--out", type=options.FILE, help="Save the gait that it ends with.")
@options.imc
@options.damage
@options.rig
@reports
def drive(
    robot_name: str,
    velocity: tuple[float, float, float] | None,
    to: tuple[tuple[float, float], ...],
    seconds: float | None,
    gait_path: Path | None,
    policy_path: Path | None,
    repertoire_name: str | None,
    tolerance: float,
    out: Path | None,
    damage: tuple[str, ...],
    **connection: Any,
) -> Result:
    """Follow a velocity, a list of places or the keyboard, and recover from damage on the way.

    Example: gaitkeeper drive hexapod --to 2 0 2 2 --damage remove:leg1@12
    """
    import gaitkeeper as gk
    from gaitkeeper.cli.keyboard import HELP, keyboard
    from robot_runtime.storage.files import check_outputs

    if (velocity and to) or (gait_path and policy_path):
        raise BadInput("Give only one of --velocity and --to, and only one of --gait and --policy.")
    check_outputs([out, connection["log"]], connection["force"])
    robot = gk.load_robot(robot_name, connection["calibration"], connection["profile"])
    gait = gk.load_gait(robot, gait_path or policy_path, connection["seed"])
    repertoire = gk.load_repertoire(robot, repertoire_name) if repertoire_name else None
    with ExitStack() as stack:
        keys = None if velocity or to else stack.enter_context(keyboard())
        connection["realtime"] |= keys is not None
        narrator = stack.enter_context(Narrator(robot, None if keys else seconds))
        rig = stack.enter_context(gk.connect(robot, listeners=[narrator], **prompts.for_rig(), **connection))
        if keys:
            say(HELP)
        settings: dict[str, Any] = {"seconds": seconds, "tolerance": tolerance, "seed": connection["seed"]}
        walk = gk.drive(
            rig, gait, velocity=keys or velocity, to=to or None, repertoire=repertoire, damage=damage, **settings
        )
    result = conclude(rig, walk, walk.driving_summary())
    if out and walk.gait:
        walk.gait.save(out, connection["force"])
        say(f"Gait: {out}")
    if walk.reached is False and "error" not in result:
        return result | {"error": f"The time was up after {walk.seconds:g} s, before the last place. Raise --seconds."}
    return result | {"out": out and str(out)}


@click.command(context_settings={"ignore_unknown_options": True})  # so that X and Y may be negative
@options.robot
@click.argument("x", type=float)
@click.argument("y", type=float)
@options.gait
@click.option("--steps", "--repertoire", metavar="FILE", help="Plan over these steps, built with --descriptor xy.")
@options.damage
@tolerance
@click.option("--max-actions", type=click.IntRange(1, 10_000), help="The most steps for the planner. Default: 60.")
@click.option("--no-learning", is_flag=True, help="The planner trusts its steps, whatever happens.")
@options.rig
@reports
def goto(
    robot_name: str,
    x: float,
    y: float,
    gait_path: Path | None,
    steps: str | None,
    damage: tuple[str, ...],
    tolerance: float,
    max_actions: int | None,
    no_learning: bool,
    **connection: Any,
) -> Result:
    """Walk to X metres forward and Y metres left, even when damaged. It steers there, unless it is given steps.

    Example: gaitkeeper goto hexapod 1.5 -1 --damage remove:leg2
    """
    import gaitkeeper as gk
    from gaitkeeper.profile import Profile

    def show(place: complex) -> None:
        say(f"  at {place.real:5.2f}, {place.imag:5.2f}: {abs(complex(x, y) - place):.2f} m to go")

    robot = gk.load_robot(robot_name, connection["calibration"], connection["profile"])
    # A tape measure cannot steer, since it is read only between walks.
    by_tape = Profile.of(RigOptions.of(**connection)).pose == "tape"
    plans = bool(steps or max_actions or no_learning or by_tape)
    if plans and gait_path:
        raise BadInput("--gait is for steering, and the planner walks its steps. Leave out one or the other.")
    means = gk.load_steps(robot, steps) if plans else gk.load_gait(robot, gait_path, connection["seed"])
    with ExitStack() as stack:
        listeners = [] if plans else [stack.enter_context(Narrator(robot, None))]
        rig = stack.enter_context(gk.connect(robot, listeners=listeners, **prompts.for_rig(), **connection))
        for spec in damage:
            rig.damage(spec)
        journey = gk.goto(rig, means, x, y, tolerance, max_actions or 60, not no_learning, show)
    result = journey.summary()
    if not journey.reached:
        return result | {
            "error": f"Still {result['distance']:.2f} m away after {result['actions']} steps. Raise --max-actions."
        }
    say(f"Arrived in {result['actions']} steps." if plans else f"Arrived in {journey.walks[0].seconds:g} s.", "bold")
    return result

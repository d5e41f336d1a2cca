"""`gaitkeeper emulate` and `gaitkeeper operate`: a bus to rehearse on."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from firmware_bridge.errors import BadInput
from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, announce, reports, say, table

SHARE = click.FloatRange(0, 1)


@click.command()
@options.robot
@click.option("--backend", type=click.Choice(["twin", "batch", "mock"]), default="twin", help="What the servos turn.")
@click.option("--out", type=options.FILE, help="Folder for the port and its profile. Default: a temporary one.")
@click.option("--baud", type=int, default=1_000_000, show_default=True, help="The servos' baud rate.")
@click.option("--pose", metavar="udp:[HOST:]PORT", help="Where to send poses. Default: a free local port.")
@click.option("--loss", type=SHARE, default=0.0, help="Share of replies lost.")
@click.option("--corruption", type=SHARE, default=0.0, help="Share of replies corrupted.")
@click.option("--latency", type=SHARE, default=0.001, show_default=True, help="The adapter's latency in seconds.")
@click.option("--on-stand", is_flag=True, help="Start with the robot held clear of the floor.")
@click.option("--factory", type=click.IntRange(0), metavar="SEED", help="New, unplugged servos, mounted at random.")
@click.option("--hidden", type=click.IntRange(0), metavar="SEED", help="Servos that differ from their data sheet.")
@options.damage
@options.gap
@options.worn
@options.seed
@options.force
@reports
def emulate(
    robot_name: str, out: Path | None, loss: float, corruption: float, latency: float, force: bool, **settings: Any
) -> Result:
    """Serve an emulated Dynamixel bus with a simulated robot behind it, until Ctrl-C.

    Example: gaitkeeper emulate hexapod --out bench
    """
    if sys.platform != "linux":
        raise BadInput("The emulator needs Linux. Use --backend twin to rehearse here.")
    from firmware_bridge.emulator.bus import Conditions
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.emulation import serving

    def on_ready(addresses: Result) -> None:
        say(addresses["port"], "bold")
        say(f"Walk it:  gaitkeeper run {shlex.quote(robot_name)} --profile {shlex.quote(addresses['profile'])}")
        say(f"Meddle:   gaitkeeper operate {shlex.quote(addresses['folder'])} status")
        if addresses["pose"]:
            say(f"Poses go to {addresses['pose']}")
        announce(addresses)

    with suppress(KeyboardInterrupt):
        serving.emulate(
            load_robot(robot_name), out, force, on_ready, conditions=Conditions(loss, corruption, latency), **settings
        )
    return {}


@click.command()
@click.argument("folder", type=options.FILE)
@click.argument("words", nargs=-1, required=True)
@reports
def operate(folder: Path, words: tuple[str, ...]) -> Result:
    """Meddle with the emulator that runs in FOLDER. A TARGET is a leg, a joint or all.

    \b
    status                          damage KIND:TARGET[=VALUE]
    pose zero|stand|rest            pose TARGET=ANGLE...
    put-back                        tracking on|off
    unplug adapter|TARGET           plug adapter|TARGET
    brown-out TARGET                overload TARGET
    heat TARGET DEGREES             voltage VOLTS
    loss SHARE                      corruption SHARE
    latency SECONDS                 delay SECONDS
    stand on|off

    Example: gaitkeeper operate bench unplug leg2
    """
    from gaitkeeper.emulation import channel

    state = channel.operate(folder, words)
    if words[0] == "status":
        headings = "joint", "id", "on bus", "torque", "ticks", "goal", "watchdog", "°C", "faults", "rad"
        table(headings, [list((servo | {"faults": ", ".join(servo["faults"])}).values()) for servo in state["servos"]])
    return state

"""`gaitkeeper daemon` and `gaitkeeper ctl`."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, announce, printable, reports

token = click.option("--token", envvar="GAITKEEPER_TOKEN", help="Better given as GAITKEEPER_TOKEN, which `ps` hides.")


@click.command()
@options.robot
@click.option("--listen", default="127.0.0.1:8765", show_default=True, metavar="HOST:PORT", help="For page and API.")
@token
@click.option("--gait", "gaits", type=options.FILE, multiple=True, help="Its own gait. Further ones can be chosen.")
@click.option("--repertoire", metavar="FILE", help="To recover with. Default: the robot's own.")
@click.option("--max-walk", type=options.Positive(86_400), default=120.0, show_default=True, help="In seconds.")
@click.option("--arena", type=(float,) * 4, metavar="X0 Y0 X1 Y1", help="Stop at the edge of this rectangle.")
@click.option("--log-megabytes", type=options.Positive(1e6), default=500.0, show_default=True, help="For all logs.")
@options.imc
@options.connection
@reports
def daemon(listen: str, token: str | None, **settings: Any) -> Result:
    """Own the robot, and serve a page and an API to drive it. It starts idle, with torque off.

    Example: gaitkeeper daemon hexapod
    """
    from gaitkeeper.daemon.listening import web_process

    def on_ready(folder: Path) -> None:
        click.echo(f"Open {url}\nState and logs are in {printable(str(folder))}")
        announce({"url": url, "state": str(folder)})

    with web_process(listen, token) as (pipe, url):
        from gaitkeeper.daemon.program import run_daemon

        run_daemon(pipe, on_ready, **settings)
    return {}


def _address(command: options.Command) -> options.Command:
    return click.option("--url", metavar="HOST:PORT", help="Default: GAITKEEPER_URL, or this computer.")(token(command))


@click.group()
@_address
def ctl(url: str | None, token: str | None) -> None:
    """Command a running daemon.

    Example: gaitkeeper ctl start --seconds 10
    """


def _command(name: str, purpose: str, example: str = "", *parameters: Callable[[Any], Any]) -> None:
    def send(url: str | None, token: str | None, wait: bool = False, **arguments: Any) -> Result:
        from gaitkeeper.daemon.client import Client

        shared = (click.get_current_context().parent or click.get_current_context()).params
        client = Client(url or shared["url"], token or shared["token"])
        if "degrees" in arguments:
            arguments["turn"] = math.radians(arguments.pop("degrees"))
        given = {key: value for key, value in arguments.items() if value is not None}
        status = client.status() if name == "status" else client.send(name, **given)
        status = client.wait_until_still() if wait else status
        click.echo(printable(f"{status['state']}: {status['reason']} {status['progress']}".strip()))
        if name == "status":
            click.echo(printable(_details(status)))
        return status | ({"error": status["reason"]} if wait and status["state"] in ("fault", "estop") else {})

    command = options.together(*parameters, _address)(reports(send))
    text = f"{purpose}\n\nExample: gaitkeeper ctl {name} {example}"
    ctl.command(name, help=text, context_settings={"ignore_unknown_options": name == "measure"})(command)


def _details(status: Result) -> str:
    lines = [
        f"Torque is {'on' if status['torque'] else 'off'}. Gait: {status['gait']}, of {', '.join(status['gaits'])}.",
        f"Ticks: {status['ticks']}, {status['missed_ticks']} missed.",
        *([f"Absent: {', '.join(status['absent'])}."] if status["absent"] else []),
        *([f"Disk: {status['disk_trouble']}"] if status["disk_trouble"] else []),
    ]
    return "\n".join([*lines, *(f"  {event['message']}" for event in status["events"][-5:])])


_wait = click.option("--wait", is_flag=True, help="Return only when the robot is at rest.")
_seconds = click.option("--seconds", type=options.Positive(86_400), help="How long each walk lasts.")
_command("status", "Show the state and recent events.")
_command("start", "Walk.", "--seconds 10", _seconds, click.option("--gait", help="A name that `status` lists."), _wait)
_command("stop", "Ramp to the resting pose, and release.", "", _wait)
_command("estop", "Release at once, and stay so until a reset.")
_command("reset", "Leave a fault or an emergency stop.")
_command(
    "recover",
    "Find a gait for the robot as it is now.",
    "--wait",
    click.option("--method", help="As for `gaitkeeper recover`."),
    click.option("--max-trials", type=int, help="Default: 20."),
    _wait,
)
_command(
    "learn",
    "Improve the gait.",
    "--trials 20",
    click.option("--trials", type=int, help="Default: 30."),
    _seconds,
    _wait,
)
_command("pause", "Lie down before the next trial, to be put back.")
_command("resume", "Go on with the trials.")
_command(
    "measure",
    "Give the tape measure's reading: metres forward and left, and degrees turned left.",
    "0.82 -0.1",
    click.argument("forward", type=float),
    click.argument("left", type=float, default=0.0),
    click.argument("degrees", type=float, default=0.0),
)
_command("gait", "Choose the gait for later walks.", "recovered", click.argument("name"))
_command("damage", "Break something, in simulation or in software.", "unpower:leg1", click.argument("spec"))
_command("repaired", "Return to the healthy gait, models and joints.")

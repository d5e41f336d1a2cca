"""`gaitkeeper ctl`. Its commands are made from the daemon's own declarations."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, printable, reports

if TYPE_CHECKING:
    from robot_runtime.daemon.commands import Command

Decorator = Callable[[Any], Any]


class Commands(click.Group):
    """They are made on first use, so that other commands start without loading pydantic."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        del self.commands

    @cached_property
    def commands(self) -> dict[str, click.Command]:  # type: ignore[override]
        from robot_runtime.daemon.commands import COMMANDS, Heartbeat

        made = {"status": _command("status", "Show the state and recent events.", "")}
        for kind in (kind for kind in COMMANDS if kind is not Heartbeat):
            made[kind.word()] = _command(kind.word(), str(kind.__doc__), kind.example, *_parameters(kind))
        return made


def _address(command: options.Command) -> options.Command:
    url = click.option("--url", metavar="HOST:PORT", help="Default: GAITKEEPER_URL, or this computer.")
    return url(options.token(command))


@click.group(cls=Commands)
@_address
def ctl(url: str | None, token: str | None) -> None:
    """Command a running daemon.

    Example: gaitkeeper ctl start --seconds 10
    """


def _parameters(kind: type["Command"]) -> Iterator[Decorator]:
    """A command with a required field takes arguments, and any other takes options."""
    from robot_runtime.daemon.commands import Motion, Stop

    fields = {name: field for name, field in kind.model_fields.items() if name != "lease"}
    for name, field in fields.items():
        accepted = {field.annotation, *get_args(field.annotation)}
        parsed = next((each for each in (bool, int, float) if each in accepted), str)
        if any(each.is_required() for each in fields.values()):
            yield click.argument("degrees" if name == "turn" else name, type=parsed, required=field.is_required())
        elif parsed is bool:
            yield click.option(f"--{name}/--no-{name}", default=None, help=field.description)
        else:
            usual = "" if field.default is None else f" Default: {field.default}."
            yield click.option(f"--{name.replace('_', '-')}", type=parsed, help=f"{field.description}{usual}")
    if issubclass(kind, Motion | Stop):
        yield click.option("--wait", is_flag=True, help="Return only when the robot is at rest.")


def _command(name: str, purpose: str, example: str, *parameters: Decorator) -> click.Command:
    def send(url: str | None, token: str | None, wait: bool = False, **arguments: Any) -> Result:
        from gaitkeeper.daemon.client import Client

        shared = (click.get_current_context().parent or click.get_current_context()).params
        client = Client(url or shared["url"], token or shared["token"])
        given = {key: value for key, value in arguments.items() if value is not None}
        if "degrees" in given:
            given["turn"] = math.radians(given.pop("degrees"))
        status = client.status() if name == "status" else client.send(name, **given)
        status = client.wait_until_still() if wait else status
        click.echo(printable(f"{status['state']}: {status['reason']} {status['progress']}".strip()))
        if name == "status":
            click.echo(printable(_details(status)))
        return status | ({"error": status["reason"]} if wait and status["state"] in ("fault", "estop") else {})

    text, may_be_negative = f"{purpose}\n\nExample: gaitkeeper ctl {name} {example}", name == "measure"
    make = click.command(name, help=text, context_settings={"ignore_unknown_options": may_be_negative})
    return make(options.together(*parameters, _address)(reports(send)))


def _details(status: Result) -> str:
    lines = [
        f"Torque is {'on' if status['torque'] else 'off'}. Gait: {status['gait']}, of {', '.join(status['gaits'])}.",
        f"Ticks: {status['ticks']}, {status['missed_ticks']} missed.",
        *([f"Absent: {', '.join(status['absent'])}."] if status["absent"] else []),
        *([f"Disk: {status['disk_trouble']}"] if status["disk_trouble"] else []),
    ]
    return "\n".join([*lines, *(f"  {event['message']}" for event in status["events"][-5:])])

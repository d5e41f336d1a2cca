"""`gaitkeeper daemon`."""

from pathlib import Path
from typing import Any

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, announce, printable, reports


@click.command()
@options.robot
@click.option("--listen", default="127.0.0.1:8765", show_default=True, metavar="HOST:PORT", help="For page and API.")
@options.token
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

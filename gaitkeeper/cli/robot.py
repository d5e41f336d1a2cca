"""`gaitkeeper robot`: list, show and export robots."""

import math
from pathlib import Path

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, reports, say, table


@click.group()
def robot() -> None:
    """List, inspect and export robots.

    Example: gaitkeeper robot show hexapod
    """


@robot.command("list")
@reports
def list_robots() -> Result:
    """List the built-in robots.

    Example: gaitkeeper robot list
    """
    from gaitkeeper.catalogue import built_in_robots, load_robot

    rows = [
        {
            "name": found.name,
            "joints": len(found.joints),
            "servo": found.settings.servo,
            "summary": found.settings.summary,
        }
        for found in map(load_robot, built_in_robots())
    ]
    table(list(rows[0]), [list(row.values()) for row in rows])
    return {"robots": rows}


@robot.command()
@options.robot
@reports
def show(robot_name: str) -> Result:
    """Show a robot's joints, servos and legs.

    ROBOT is a built-in name, a robot YAML, a Revolve body YAML or a URDF.

    Example: gaitkeeper robot show spider
    """
    from gaitkeeper.catalogue import load_robot

    found = load_robot(robot_name)
    generator = found.settings.generator
    say(f"{found.name}: {len(found.joints)} joints, {len(found.legs)} legs, {found.body.mass:.3f} kg", "bold")
    say(f"Gaits: {generator.kind}, {generator.size(found)} parameters. CPG pairs: {len(found.cpg_pairs)}.\n")
    angles = (map(math.degrees, column) for column in (found.lower, found.upper, found.stand, found.rest))
    rows = [
        (each.id, each.joint, each.leg or "-", each.model.name, f"{low:.0f} to {high:.0f}", round(stand), round(rest))
        for each, low, high, stand, rest in zip(found.servos, *angles, strict=True)
    ]
    table(("id", "joint", "leg", "servo", "range, deg", "stand", "rest"), rows)
    return {
        "name": found.name,
        "joints": found.joints,
        "legs": list(found.legs),
        "cpg_pairs": len(found.cpg_pairs),
        "mass": found.body.mass,
        "servos": [{"joint": s.joint, "id": s.id, "model": s.model.name, "leg": s.leg} for s in found.servos],
        "generator": generator.kind,
        "parameters": generator.size(found),
    }


@robot.command()
@options.robot
@click.option("--out", type=options.FILE, help="Write to this file. Default: print.")
@click.option("--format", "form", type=click.Choice(["yaml", "urdf"]), help="Default: by the suffix of --out, or yaml.")
@options.force
@reports
def export(robot_name: str, out: Path | None, form: str | None, force: bool) -> Result:
    """Write a robot as our YAML, to edit, or as URDF.

    Example: gaitkeeper robot export spider --out my_spider.yaml
    """
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.export import export_urdf, export_yaml
    from robot_runtime.storage.files import write_text

    form = form or ("urdf" if out and out.suffix.lower() == ".urdf" else "yaml")
    text = (export_urdf if form == "urdf" else export_yaml)(load_robot(robot_name))
    if out is None:
        click.echo(text, nl=False)
        return {"format": form, "text": text}
    write_text(out, text, force)
    say(f"Wrote {out}")
    return {"format": form, "out": str(out)}

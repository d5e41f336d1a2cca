"""`gaitkeeper repertoire`: build, show, export and import repertoires."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.imports import as_if_missing
from gaitkeeper.cli.output import Result, console, progress, reports, say

if TYPE_CHECKING:
    from robot_runtime.repertoire.repertoire import Repertoire

source = click.argument("name", metavar="FILE")


@click.group()
def repertoire() -> None:
    """Build and inspect repertoires: maps of gaits to recover with.

    Example: gaitkeeper repertoire show hexapod
    """


@repertoire.command()
@options.robot
@click.option("--evaluations", type=click.IntRange(1), required=True, help="How many gaits to simulate in all.")
@click.option("--out", type=options.FILE, required=True, help="The .npz file to write.")
@click.option(
    "--descriptor", type=click.Choice(["contact", "xy"]), help="The map's axes. Default: contact, or xy for an arm."
)
@click.option("--operator", type=click.Choice(["default", "paper"]), default="default", help="How gaits are varied.")
@click.option("--backend", type=click.Choice(["batch", "twin"]), default="batch", show_default=True, help="The engine.")
@options.calibration
@options.workers
@options.cluster
@click.option("--generation-size", type=click.IntRange(1, 1_000_000), default=200, help="Gaits per generation.")
@options.resume
@options.seed
@options.force
@reports
def build(robot_name: str, evaluations: int, out: Path, calibration: Path | None, **settings: Any) -> Result:
    """Search for the fastest gait for every pattern of foot contact, with MAP-Elites.

    Example: gaitkeeper repertoire build spider --evaluations 20000 --out spider.npz
    """
    import gaitkeeper as gk

    started = time.monotonic()
    robot = gk.load_robot(robot_name, calibration)
    known = [gk.load_gait(robot)] if robot.settings.gait else []
    # The archive's library would import torch, which a build never uses, at a cost of over a second and 170 MB.
    with progress("Evaluations", evaluations) as update, as_if_missing("torch"):

        def show_progress(done: int, so_far: "Repertoire") -> None:
            update(done, f"{len(so_far)} cells")

        built = gk.build_repertoire(robot, evaluations, out, known_gaits=known, on_progress=show_progress, **settings)
    seconds = time.monotonic() - started
    result = _describe(built)
    say(f"Wrote {out} after {seconds:.0f} s.")
    return result | {"out": str(out), "wall_seconds": seconds}


@repertoire.command()
@source
@click.option("--out", type=options.FILE, help="Also draw the whole map to this .png, .svg or .pdf file.")
@options.force
@reports
def show(name: str, out: Path | None, force: bool) -> Result:
    """Draw a repertoire's map. FILE may be a built-in robot's name.

    Example: gaitkeeper repertoire show hexapod --out map.png
    """
    from gaitkeeper.report.terminal_map import terminal_map

    found = _load(name)
    if out:
        from gaitkeeper.report.plots import map_figure, save_figure

        save_figure(map_figure(found), out, force)
    result = _describe(found)
    if found.header.descriptor == "contact":
        console().print(terminal_map(found))
    return result | {"out": out and str(out)}


@repertoire.command()
@source
@click.option("--cell", type=int, help="The cell's number, from 0. Default: the fastest.")
@click.option("--out", type=options.FILE, required=True, help="The gait file to write.")
@options.force
@reports
def export(name: str, cell: int | None, out: Path, force: bool) -> Result:
    """Save one cell's gait, for `run --gait`.

    Example: gaitkeeper repertoire export hexapod --cell 100 --out gait.yaml
    """
    found = _load(name)
    cell = found.best_cell if cell is None else cell
    found.gait(cell).save(out, force)
    say(f"Wrote cell {cell}, which {found.promise(cell)}, to {out}")
    return found.summary() | {"cell": cell, "speed": float(found.performance[cell]), "out": str(out)}


@repertoire.command("import")
@click.argument("path", metavar="FILE", type=options.FILE)
@click.option("--layout", type=click.Choice(["nature", "pyite", "pymap-elites"]), required=True, help="Column order.")
@click.option("--robot", "robot_name", metavar="ROBOT", required=True, help="The robot that the gaits are for.")
@click.option("--seconds", type=options.Positive(600), help="Length of the archive's trials. Default: the robot's.")
@click.option("--out", type=options.FILE, required=True, help="The .npz file to write.")
@options.force
@reports
def import_(path: Path, layout: str, robot_name: str, seconds: float | None, out: Path, force: bool) -> Result:
    """Convert a text archive from the Nature 2015 code, pyite or pymap_elites.

    Example: gaitkeeper repertoire import archive0.dat --layout nature --robot hexapod --out map.npz
    """
    import gaitkeeper as gk

    imported = gk.import_repertoire(path, layout, gk.load_robot(robot_name), seconds)
    imported.save(out, force)
    result = _describe(imported)
    say(f"Wrote {out}")
    return result | {"out": str(out)}


def _load(name: str) -> "Repertoire":
    from gaitkeeper.catalogue import repertoire_path
    from robot_runtime.repertoire.repertoire import Repertoire

    return Repertoire.load(repertoire_path(name))


def _describe(found: "Repertoire") -> Result:
    summary = found.summary()
    origin = f"{summary['evaluations']:,} evaluations" if summary["evaluations"] else found.header.imported_from
    say(f"{summary['robot']}: {summary['cells']:,} gaits from {origin}", "bold")
    if found.header.descriptor == "contact":
        shares = " ".join(f"{share:.2f}" for share in summary["best_descriptor"])
        say(f"Fastest: cell {summary['best_cell']} at {summary['best']:.3f} m/s, with foot contact {shares}")
        say(f"QD score: {summary['qd_score']:.1f}")
    else:
        (back, right), (forward, left) = found.descriptors.min(axis=0), found.descriptors.max(axis=0)
        say(f"They end from {back:.2f} to {forward:.2f} m forward, and from {right:.2f} to {left:.2f} m left.")
    return summary

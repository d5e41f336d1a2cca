"""Commands that need no bus."""

from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import click

from firmware_bridge.errors import BadInput, require_extra
from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, progress, reports, say, table


@click.command()
@click.argument("folder", metavar="DIR", type=options.FILE)
@click.option("--hold-out", metavar="GLOB", help="Runs to validate on and not fit. Default: every fifth.")
@click.option("--out", type=options.FILE, required=True, help="The fit to write. A plot goes beside it.")
@click.option("--calibration", type=options.FILE, help="Also store a good fit in this robot's calibration.")
@click.option("--robot", "robot_name", metavar="ROBOT", help="For logs. Default: the robot as they describe it.")
@click.option("--servo", "motor", metavar="MODEL", help="For CSV files: the servo's model.")
@click.option("--mass", "mass_kg", type=float, metavar="KG", help="For CSV files: the pendulum's mass.")
@click.option("--length", "length_m", type=float, metavar="M", help="For CSV files: the pendulum's length.")
@click.option("--gain", "kp", type=float, help="For CSV files: the P gain, if not the model's usual one.")
@options.seed
@options.force
@reports
def identify(
    folder: Path,
    hold_out: str | None,
    out: Path,
    calibration: Path | None,
    robot_name: str | None,
    seed: int,
    force: bool,
    **bench: Any,
) -> Result:
    """Fit the servo model to the runs of `bench record`, or to CSV files.

    Example: gaitkeeper bench identify runs --out servos.yaml --calibration spider_calibration.yaml
    """
    from calibration.identification.runs import read_runs
    from calibration.identification.validation import fit_and_validate
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.report.identification import fit_figure
    from gaitkeeper.report.plots import save_figure
    from robot_runtime.description.calibration import Calibration
    from robot_runtime.description.fits import Fits
    from robot_runtime.storage.documents import read_document, write_yaml
    from robot_runtime.storage.files import check_outputs

    runs = read_runs(
        folder,
        {key: value for key, value in bench.items() if value is not None},
        load_robot(robot_name) if robot_name else None,
    )
    plot = out.with_suffix(".png")
    check_outputs([out, plot], force)
    known = read_document(Calibration, calibration, "calibration", 1) if calibration else None
    if known and (foreign := {run.model.name for run in runs} - {joint.model for joint in known.joints.values()}):
        raise BadInput(
            f"{calibration} has no {', '.join(foreign)}. Use the calibration of the robot that was recorded."
        )
    held = [fnmatch(run.name, hold_out) if hold_out else number % 5 == 1 for number, run in enumerate(runs)]
    with progress("Fitting", 100) as update:
        result = fit_and_validate(runs, held, seed, lambda share: update(100 * share, ""))
    write_yaml(out, Fits(fits=result.fits), force)
    save_figure(fit_figure(runs, result.simulated, held), plot, force)

    names = list(dict(next(iter(result.fits.values()))))
    table(
        ["", *result.fits], [[name, *(f"{getattr(fit, name):.4g}" for fit in result.fits.values())] for name in names]
    )
    errors = result.errors
    say(
        f"Mean error: {errors['train_mae']:.4f} rad on fitted runs, {errors['holdout_mae']:.4f} on held-out ones.",
        "bold",
    )
    say(f"The data sheet gives {errors['data_sheet_mae']:.4f} on those. Fit: {out}. Plot: {plot}")
    if result.poor:
        say(
            "The fit is poor, so do not rely on it. Look at the plot, and check the masses, the model and the gain.",
            "yellow",
        )
    elif known and calibration:
        known.model_copy(update={"fits": known.fits | result.fits}).save(calibration, force=True)
        say(f"{calibration} now holds it. Build the robot's repertoire again, with --calibration.")
    fits = {name: dict(fit) for name, fit in result.fits.items()}
    return errors | {"poor": result.poor, "fits": fits, "out": str(out), "plot": str(plot)}


@click.command()
@click.option("--out", type=options.FILE, required=True, help="The PDF to write.")
@click.option("--count", type=click.IntRange(1, 50), default=5, show_default=True, help="Tags, numbered from 0.")
@options.force
@reports
def tags(out: Path, count: int, force: bool) -> Result:
    """Write AprilTags to print, one to a page, for `--pose camera:FILE`.

    Example: gaitkeeper bench tags --out tags.pdf
    """
    require_extra("cv2", "camera", "Drawing tags")
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    from robot_runtime.pose.camera import tag_image
    from robot_runtime.storage.files import atomic_write

    with atomic_write(out, force) as stream, PdfPages(stream) as pages:
        for tag in range(count):
            axes = Figure(figsize=(8.27, 11)).add_subplot(title=f"Tag {tag}. On the robot, this edge faces forward.")
            axes.imshow(tag_image(tag), cmap="gray", interpolation="none")
            axes.set_axis_off()
            pages.savefig(axes.figure)
    say(f"Wrote {out}")
    return {"out": str(out)}

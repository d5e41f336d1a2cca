"""`gaitkeeper study`: whole experiments."""

import json
from pathlib import Path
from typing import Any

import click

from firmware_bridge.errors import BadInput
from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, progress, reports, say, table

PAPER_BODIES = ("spider", "gecko", "snake", "baby_a", "baby_b")
MODES = ("off", "vanilla", "reservoir", "adaptive")


_common = options.together(
    click.option("--out", type=options.FILE, help="Folder for results. Default: gaitkeeper-study/ and the name."),
    click.option("--quick", is_flag=True, help="A small version, to see that it works."),
    options.resume,
    options.workers,
    options.cluster,
    options.seed,
    options.force,
)
_comparison = options.together(
    click.option("--repertoire", "repertoire_name", metavar="FILE", help="Default: the robot's own."),
    click.option("--method", "methods", multiple=True, metavar="NAME", help=f"{options.METHOD_HELP} May be repeated."),
    click.option("--trials", type=click.IntRange(1, 200), default=10, help="The least that each method gets."),
    click.option("--backend", type=click.Choice(["twin", "batch"]), default="twin", help="The robot under test."),
    _common,
)


def _folder(out: Path | None, quick: bool, resume: bool, force: bool) -> Path:
    from robot_runtime.storage.files import check_writable

    folder = out or Path("gaitkeeper-study") / f"{click.get_current_context().info_name}{'-quick' * quick}"
    if (folder / "runs").exists() and not (resume or force):
        raise BadInput(f"{folder} holds an earlier study. Continue it with --resume, or start again with --force.")
    for name in ("report.html", "results.json", "curves.png"):
        check_writable(folder / name, force or (resume and (folder / "runs").exists()))
    return folder


def _finish(folder: Path, result: Result) -> Result:
    from robot_runtime.storage.files import write_text

    write_text(folder / "results.json", json.dumps({"format": "gaitkeeper-results/1"} | result, indent=1), force=True)
    say(f"Report: {folder / 'report.html'}", "bold")
    return result | {"report": str(folder / "report.html")}


@click.group()
def study() -> None:
    """Compare methods in simulation, and write a report.

    Example: gaitkeeper study imc --quick
    """


@study.command()
@click.option("--body", "names", multiple=True, metavar="ROBOT", help="May be repeated. Default: the paper's six.")
@click.option("--imc", "modes", multiple=True, type=click.Choice(MODES), help="May be repeated. Default: all four.")
@click.option("--runs", type=click.IntRange(1, 100), help="For each body and mode. Default: 10.")
@click.option("--trials", type=click.IntRange(1, 2000), help="In each run. Default: 300.")
@click.option("--seconds", type=options.Positive(600), help="Of each trial. Default: 60.")
@click.option("--backend", type=click.Choice(["batch", "twin"]), default="batch", show_default=True, help="The engine.")
@_common
@reports
def imc(
    names: tuple[str, ...],
    modes: tuple[str, ...],
    out: Path | None,
    quick: bool,
    workers: int | None,
    cluster: str | None,
    force: bool,
    **settings: Any,
) -> Result:
    """Learn gaits under each IMC, as van Diggelen et al. (2020) did, then test them with noise.

    Example: gaitkeeper study imc --runs 5 --out imc_study
    """
    from gaitkeeper.catalogue import CONFIGS, load_robot
    from gaitkeeper.report.imc_study import write_imc_report
    from gaitkeeper.studies.imc import run_study
    from robot_runtime.imc.modes import check_mode
    from sim_twin.workers import Workers

    folder, modes = _folder(out, quick, settings["resume"], force), tuple(dict.fromkeys(modes or MODES))
    for key, usual, small in (("runs", 10, 3), ("trials", 300, 55), ("seconds", 60.0, 8.0)):
        settings[key] = settings[key] or (small if quick else usual)
    bodies = [load_robot(name) for name in names or (*PAPER_BODIES, CONFIGS / "bodies" / "substitute.yaml")]
    if len({body.name for body in bodies if not body.mounted}) < len(bodies):
        raise BadInput("Each --body must be a walker with a name of its own.")
    for mode in modes:
        check_mode(mode)
    total = len(bodies) * len(modes) * settings["runs"] * settings["trials"]
    with Workers(workers, cluster) as pool, progress("Trials", total) as update:
        findings = run_study(bodies, modes, folder, pool, lambda done: update(done, ""), **settings)
    result = write_imc_report(folder, findings)
    ends = result["end_values"].items()
    table(
        ["best fitness, m²", *modes], [[body, *(f"{row['modes'][m]['mean']:.2f}" for m in modes)] for body, row in ends]
    )
    if findings.times_real_time:
        say(f"The trials ran at {findings.times_real_time:.0f} times real time.")
    return _finish(folder, result | {"times_real_time": findings.times_real_time})


@study.command()
@click.argument("robot_name", metavar="[ROBOT]", default="hexapod")
@_comparison
@reports
def recovery(robot_name: str, methods: tuple[str, ...], **settings: Any) -> Result:
    """Compare all seven recovery methods on the same three dozen damages.

    Example: gaitkeeper study recovery spider --method default --method ite
    """
    from robot_runtime.recovery.methods import METHODS

    return _compare(robot_name, methods or tuple(METHODS), **settings)


@study.command()
@_comparison
@reports
def arm(methods: tuple[str, ...], **settings: Any) -> Result:
    """Reach three targets with the arm, under each of the 14 damages of Cully et al. (2015).

    Example: gaitkeeper study arm --quick
    """
    return _compare("arm", methods or ("default", "ite"), **settings)


def _compare(
    robot_name: str,
    methods: tuple[str, ...],
    repertoire_name: str | None,
    trials: int,
    backend: str,
    out: Path | None,
    quick: bool,
    resume: bool,
    workers: int | None,
    cluster: str | None,
    seed: int,
    force: bool,
) -> Result:
    import gaitkeeper as gk
    from gaitkeeper.report.recovery_study import write_study_report
    from gaitkeeper.studies.recovery import plan_jobs, run_study, summarise
    from sim_twin.workers import Workers

    folder, robot = _folder(out, quick, resume, force), gk.load_robot(robot_name)
    if robot_name != "arm" and (robot.mounted or len(robot.legs) < 2):
        raise BadInput("This study is for walkers with two legs or more. For the arm, use `study arm`.")
    jobs = plan_jobs(robot, gk.load_repertoire(robot, repertoire_name), methods, trials, backend, seed, quick)
    with Workers(workers, cluster) as pool, progress("Recoveries", len(jobs)) as update:
        outcomes = run_study(jobs, folder, pool, resume, lambda done: update(done, ""))
    task = jobs[0].problem().task
    summary = summarise(outcomes, task.enough)
    write_study_report(folder, robot, outcomes, summary)
    rows = [[method, task.describe(row["mean"]), f"{row['mean_trials']:.1f}"] for method, row in summary["all"].items()]
    table(["method", "mean result", "mean trials"], rows)
    return _finish(folder, summary)

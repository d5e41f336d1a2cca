"""The report of a recovery: one HTML file that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path

from gaitkeeper.report.scene import scene
from robot_runtime.control.walk import Walk
from robot_runtime.recovery.procedure import Recovery
from robot_runtime.storage.files import write_text


def write_report(
    path: Path | str,
    recovery: Recovery,
    intact: Walk | None = None,
    force: bool = False,
    drive: Walk | None = None,
    places: Sequence[Sequence[float]] = (),
) -> None:
    """It can also show the `intact` walk before the damage, and the `drive` to `places` on which it recovered."""
    from gaitkeeper.report import plots
    from gaitkeeper.report.pages import render

    named = {"Intact": intact, "Damaged": recovery.damaged, "Recovered": recovery.recovered}
    walks = {name: walk for name, walk in named.items() if walk}
    problem, proposals = recovery.problem, [trial.proposal for trial in recovery.trials]
    page = render(
        "recovery.html",
        recovery=recovery,
        summary=recovery.summary(),
        walks=[
            {
                "name": name,
                "figure": problem.task.describe_walk(walk),
                "colour": plots.COLOURS[name],
                "scene": scene(problem.robot, walk.observations, walk.damage),
            }
            for name, walk in walks.items()
        ],
        drive=drive,
        route=plots.data_url(plots.route_figure(drive, places)) if drive else None,
        paths=plots.data_url(plots.paths_figure(walks)),
        trials=plots.data_url(plots.trials_figure(recovery, walks)),
        map=plots.data_url(plots.map_figure(problem.repertoire, proposals, recovery.chosen)),
    )
    write_text(Path(path), page, force)

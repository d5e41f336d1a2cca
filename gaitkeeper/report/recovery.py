"""The report of a recovery: one HTML file that needs nothing else."""

from pathlib import Path

from gaitkeeper.report.scene import scene
from robot_runtime.control.walk import Walk
from robot_runtime.recovery.procedure import Recovery
from robot_runtime.storage.files import write_text


def write_report(path: Path | str, recovery: Recovery, intact: Walk | None = None, force: bool = False) -> None:
    """With `intact`, the report also shows the walk before the damage."""
    from gaitkeeper.report import plots
    from gaitkeeper.report.pages import render

    walks = ({"Intact": intact} if intact else {}) | {"Damaged": recovery.damaged, "Recovered": recovery.recovered}
    problem, proposals = recovery.problem, [trial.proposal for trial in recovery.trials]
    page = render(
        "recovery.html",
        recovery=recovery,
        summary=recovery.summary(),
        walks=[
            {
                "name": name,
                "figure": problem.task.describe(problem.task.score(walk)),
                "colour": plots.COLOURS[name],
                "scene": scene(problem.robot, walk.senses, walk.damage),
            }
            for name, walk in walks.items()
        ],
        paths=plots.data_url(plots.paths_figure(walks)),
        trials=plots.data_url(plots.trials_figure(recovery, walks)),
        map=plots.data_url(plots.map_figure(problem.repertoire, proposals, recovery.chosen)),
    )
    write_text(Path(path), page, force)

"""The report of a recovery: one HTML file that needs nothing else."""

from pathlib import Path

from gaitkeeper.report.scene import scene
from robot_runtime.control.walk import Walk
from robot_runtime.recovery.procedure import Recovery, score
from robot_runtime.storage.files import write_text


def write_report(path: Path | str, recovery: Recovery, intact: Walk | None = None, force: bool = False) -> None:
    """With `intact`, the report also shows the walk before the damage."""
    from gaitkeeper.report import plots
    from gaitkeeper.report.pages import render

    walks = ({"Intact": intact} if intact else {}) | {"Damaged": recovery.damaged, "Recovered": recovery.recovered}
    cells = [trial.cell for trial in recovery.trials]
    page = render(
        "recovery.html",
        recovery=recovery,
        walks=[
            {"name": name, "speed": score(walk), "colour": plots.COLOURS[name], "scene": scene(recovery.robot, walk)}
            for name, walk in walks.items()
        ],
        trial_seconds=sum(trial.walk.seconds for trial in recovery.trials),
        paths=plots.data_url(plots.paths_figure(walks)),
        trials=plots.data_url(plots.trials_figure(recovery, walks)),
        map=plots.data_url(plots.map_figure(recovery.repertoire, cells, recovery.cell)),
    )
    write_text(Path(path), page, force)

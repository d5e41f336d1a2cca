"""Recovery in the twin."""

import shutil
from statistics import mean

import numpy as np

import gaitkeeper as gk
from benchmarks.common import ROOT, WORK, gaitkeeper


def study(name, *words):
    return gaitkeeper("study", *words, "--out", WORK / f"study-{name}", "--resume")


def methods():
    """The published methods.

    `study recovery` on the hexapod, in the twin with `--gap` and `--worn`. These cases were also used for tuning.
    The default method and IT&E stop when they choose to, and the other five after 10 trials. Each result is steered and
    walked for a minute. The figures are mean speeds made good in m/s, with 95 % bootstrap intervals.

    ![Median speed against trials, for each method](images/recovery_study.png)
    """
    results = study("hexapod", "recovery")["all"]
    shutil.copy(WORK / "study-hexapod" / "curves.png", ROOT / "docs" / "images" / "recovery_study.png")
    for method, row in results.items():
        figure = "{:.3f} ({:.3f} to {:.3f})".format(row["mean"], *row["mean_interval"])
        yield f"`{method}`: {row['cases']} cases, in a mean of {row['mean_trials']:.1f} trials", figure
    ours, ite = results["default"], results["ite"]
    ratio = ours["mean"] / ite["mean"]
    yield "Default over IT&E", f"{ratio:.2f} times", "1.2 times", ratio >= 1.2


def arm():
    """The arm.

    `study arm`: three targets under each of the 14 damages, in the twin with `--gap` and `--worn`.
    A search has at most 20 trials.
    """
    for method, row in study("arm", "arm", "--trials", 1)["all"].items():
        figure = f"{row['reached']} of {row['cases']}, in a median of {row['median_trials']:g} trials"
        met = row["reached"] == row["cases"] and row["median_trials"] <= 10
        yield f"`{method}`: within 5 cm", figure, *(("all, in 10", met) if method == "default" else ())


def goto():
    """Walking to a place by planned steps.

    `goto` with the hexapod's steps, to ten targets 2 m away, all round. Each case has a leg removed and a gap of
    its own. A failure counts as 60 actions.
    """
    robot, actions = gk.load_robot("hexapod"), {True: [], False: []}
    for learning, counts in actions.items():
        for number, target in enumerate(2 * np.exp(2j * np.pi * np.arange(10) / 10)):
            with gk.connect(robot, gap=number) as rig:
                rig.damage(f"remove:leg{number % 6}")
                try:
                    journey = gk.goto(rig, gk.load_steps(robot), target.real, target.imag, learning=learning)
                    counts.append(len(journey.walks) if journey.reached else 60)
                except gk.RunFailed:
                    counts.append(60)
    reached, (ours, theirs) = sum(count < 60 for count in actions[True]), map(mean, actions.values())
    yield "Reached within 0.2 m", f"{reached} of 10", "9", reached >= 9
    yield "Mean actions; the same planner without learning", f"{ours:.1f}; {theirs:.1f}", "half", ours <= theirs / 2

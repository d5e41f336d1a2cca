"""Recovery in the twin."""

import shutil
from statistics import mean, median

import numpy as np

import gaitkeeper as gk
from benchmarks.common import ROOT, WORK, gaitkeeper


def lost_legs():
    """A lost leg.

    `recover hexapod --damage remove:LEG --gap SEED` for each of the six legs, against the intact tripod in the same
    twin. Robot time counts every trial, and the default method's first is the damaged tripod.
    """
    intact = median(gaitkeeper("run", "hexapod", "--seconds", 5, "--gap", leg)["speed"] for leg in range(6))
    yield "Intact tripod", f"{intact:.3f} m/s", "0.15 or more", intact >= 0.15
    for method, goal in (("ite", 0.6), ("default", 0.8)):
        runs = [
            gaitkeeper("recover", "hexapod", "--method", method, "--damage", f"remove:leg{n}", "--gap", n)
            for n in range(6)
        ]
        damaged, recovered, seconds = (
            median(run[key] for run in runs) for key in ("damaged_speed", "recovered_speed", "trial_seconds")
        )
        figure = f"{recovered:.3f} m/s, {recovered / intact:.0%} of intact, from {damaged:.3f}"
        yield f"`{method}`: median speed", figure, f"{goal:.0%}", recovered >= goal * intact
        yield (
            f"`{method}`: median robot time",
            f"{seconds:g} s",
            *(("20 s", seconds <= 20) if method == "default" else ()),
        )


def study(name, *words):
    return gaitkeeper("study", *words, "--out", WORK / f"study-{name}", "--resume")


def against_ite(label, methods):
    ours, ite = methods["default"], methods["ite"]
    after, theirs = ours["mean_by_trial"][2], ite["mean_by_trial"][9]
    yield (
        f"{label}: default after 3 trials; IT&E after 10",
        f"{after:.3f}; {theirs:.3f} m/s",
        "no slower",
        after >= theirs,
    )
    figure = f"{ours['mean']:.3f}; {ite['mean']:.3f} m/s: {ours['mean'] / ite['mean']:.2f} times"
    yield f"{label}: each left to stop", figure, "1.2 times", ours["mean"] >= 1.2 * ite["mean"]
    yield (
        f"{label}: their trials",
        f"{ours['mean_trials']:.1f}; {ite['mean_trials']:.1f}",
        "fewer",
        ours["mean_trials"] < ite["mean_trials"],
    )


def comparison(name, result):
    for group, methods in result.items():
        if group in ("all", "unforeseen"):
            yield from against_ite(f"{name}, {group} {methods['ite']['cases']}", methods)
    longest = result["all"]["default"]["longest_thinking_seconds"]
    yield f"{name}: longest thought", f"{longest:.1f} s", "10 s", longest <= 10


def methods():
    """Recovery methods on the hexapod.

    `study recovery`: the twin with `--gap`, and the mean speed of fresh walks. Unforeseen cases are of kinds or sizes
    that the default method cannot imagine. It was tuned on other cases and gaps, though faults in its stopping rule and
    its diagnosis were corrected after a run of these.

    ![Median speed against trials, for each method](images/recovery_study.png)
    """
    result = study("hexapod", "recovery")
    shutil.copy(WORK / "study-hexapod" / "curves.png", ROOT / "docs" / "images" / "recovery_study.png")
    yield from comparison("Hexapod", result)
    others = list(result["all"].items())[2:]
    yield "The five variants after 10 trials", ", ".join(f"`{name}` {row['mean']:.3f}" for name, row in others) + " m/s"


def small_walkers():
    """Recovery with CPG repertoires.

    The same study for the spider and the gecko, each with a repertoire of 40,000 evaluations.
    """
    gaitkeeper("repertoire", "build", "gecko", "--evaluations", 40_000, "--out", WORK / "gecko.npz", "--resume")
    for name, repertoire in (("spider", "spider"), ("gecko", WORK / "gecko.npz")):
        options = "--repertoire", repertoire, "--method", "default", "--method", "ite"
        yield from comparison(name.capitalize(), study(name, "recovery", name, *options))


def arm():
    """The arm.

    `study arm`: three targets under each of the 14 damages, in the twin with `--gap`, with at most 20 trials.
    """
    for method, row in study("arm", "arm", "--trials", 1)["all"].items():
        figure = f"{row['reached']} of {row['cases']}, in a median of {row['median_trials']:g} trials"
        met = row["reached"] == row["cases"] and row["median_trials"] <= 10
        yield f"`{method}`: within 5 cm", figure, *(("all, in 10", met) if method == "default" else ())


def goto():
    """Walking to a place.

    Ten targets 2 m away, all round, each with a leg removed and a gap of its own. A failure counts as 60 actions.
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

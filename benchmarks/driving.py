"""Going where told, healthy and damaged. Everything here runs in the twin."""

import math
import time
from functools import partial

import numpy as np

import gaitkeeper as gk
from benchmarks.cases import ROBOTS, SEED, Case, each_case, median_with_interval, repertoire_of
from benchmarks.common import BODIES, WORK, gaitkeeper, scratch, shared
from robot_runtime.control.clock import WallClock
from sim_twin.workers import Workers

MINUTE = 60
COMMAND_SECONDS = 20
# Shares of the gait's best speed, and rad/s.
COMMANDS = ((1 / 3, 0), (2 / 3, 0), (1, 0), (1 / 2, 0.2), (1 / 2, -0.2))
STRIKES_AT, AFTERWARDS, WINDOW = 12, 50, 3


def minute(case, gait, hold=True):
    with case.damaged() as rig:
        return rig.walk(gait, MINUTE, hold=hold)


def made_good(walk):
    return 0.0 if walk.fell or walk.speed is None else walk.speed


def misses(case, gait, best):
    """For each command, the larger of its errors in speed and in turning, as shares. Scaled down counts as 1."""
    errors = []
    for share, turning in COMMANDS:
        with case.damaged() as rig:
            walk = gk.drive(rig, gait, velocity=(share * best, 0, turning), seconds=COMMAND_SECONDS, recover=False)
        forward, _, turned = walk.velocity
        error = max(abs(forward / (share * best) - 1), abs(turned - turning) / 0.2)
        errors.append(1.0 if walk.fell or any(event.kind == "command_scaled" for event in walk.events) else error)
    return errors


def recovered(case, method, **options):
    with case.damaged() as rig:
        try:
            return gk.recover(rig, repertoire_of(rig.robot), gk.load_gait(rig.robot), method, seed=case.seed, **options)
        except gk.RunFailed:
            return None


def recovery_case(case):
    old = gk.load_gait(gk.load_robot(case.name))
    ours, published = recovered(case, "default"), recovered(case, "ite", max_trials=10, stop_early=False)
    gait, summary = (ours.gait, ours.summary()) if ours else (old, {})
    walk, loose = minute(case, gait), minute(case, gait, hold=False)
    return {
        "reported": summary.get("recovered_speed", 0),
        "made_good": made_good(walk),
        "off_line": float(np.abs(walk.path[:, 1]).max()),
        "loose_turn": abs(math.degrees(loose.turned)),
        "load": walk.load,
        "old": made_good(minute(case, old)),
        "ite": made_good(minute(case, published.gait if published else old)),
        "misses": misses(case, gait, made_good(walk)) if made_good(walk) > 0 else [1.0],
        **{key: summary.get(key) for key in ("trials", "thinking_seconds", "diagnosis", "kept_old_gait")},
    }


def best_intact(job):
    """The better of the robot's own gait and the best that a recovery finds for it undamaged."""
    case = Case(*job, ())
    gaits = gk.load_gait(gk.load_robot(case.name)), recovered(case, "default").gait
    return max(made_good(minute(case, gait)) for gait in gaits)


def recoveries():
    """Recovered gaits, over a minute.

    Each robot meets 30 fresh cases in the twin, with `--gap` and `--worn`. The damages are lost, limp, short and weak
    legs; jammed, offset and slipped joints; payloads and slippery floors. One case in five has two of them.
    Each gait then walks for a minute as `run` walks it, and a fall counts as 0. Speeds are in m/s made good, as medians
    with 95 % bootstrap intervals. IT&E gets 10 trials, and its result is steered and confirmed like the default's.
    The commands are those of "Following a velocity". The gecko's repertoire has 40,000 evaluations.
    """
    with Workers() as pool:
        intact = np.reshape(
            list(pool.map(best_intact, [(name, SEED + n) for name in ROBOTS for n in range(3)])), (-1, 3)
        )
    for (name, results), best in zip(each_case(recovery_case, 0).items(), np.median(intact, axis=1), strict=True):
        column = {
            key: np.array([result[key] for result in results]) for key in results[0].keys() - {"damage", "misses"}
        }
        ours, count, name = column["made_good"], len(results), name.capitalize()
        figure = "; ".join(median_with_interval(column[key]) for key in ("made_good", "ite", "old"))
        yield f"{name}: default; IT&E; the old gait", figure, "above IT&E", np.median(ours) > np.median(column["ite"])
        lost = ours[[result["damage"][0].startswith("remove") for result in results]]
        yield f"{name}: with a leg lost; its best gait intact", f"{median_with_interval(lost)}; {best:.3f}"
        kept = (
            (np.abs(ours - column["reported"]) <= 0.1 * column["reported"]) & (column["off_line"] <= 0.3) & (ours > 0)
        ).sum()
        yield (
            f"{name}: within 10 % of the speed reported, and 0.3 m of the line",
            f"{kept} of {count}",
            "9 in 10",
            kept >= 0.9 * count,
        )
        turns = column["loose_turn"]
        yield (
            f"{name}: degrees turned with `--no-hold`",
            median_with_interval(turns, 0),
            "under 45",
            np.median(turns) < 45,
        )
        worse = (ours < column["old"] - 0.01).sum()
        yield f"{name}: cases over 0.01 m/s below the old gait", worse, "none", worse == 0
        follows = sum(max(result["misses"]) <= 0.15 for result in results)
        yield (
            f"{name}: gaits that follow all five commands to 15 %",
            f"{follows} of {count}",
            "9 in 10",
            follows >= 0.9 * count,
        )
        medians = (
            np.median([value for value in column[key] if value is not None])
            for key in ("trials", "thinking_seconds", "load")
        )
        yield f"{name}: median trials; seconds of thinking; load", "{:g}; {:.1f}; {:.2f}".format(*medians)


class SkippingClock(WallClock):
    """The wall clock while a recovery is under way. At other times it skips its waits."""

    def __init__(self):
        self.skipped, self.is_waiting = 0.0, False

    def now(self):
        return time.monotonic() + self.skipped

    def sleep_until(self, deadline):
        if self.is_waiting:
            super().sleep_until(deadline - self.skipped)
        else:
            self.skipped += max(0, deadline - self.now())


def on_the_way_case(case):
    clock = SkippingClock()
    with case.open(clock=clock) as rig:
        robot, futures, submit = rig.robot, [], rig.executor.submit
        rig.executor.submit = lambda *job, **how: futures.append(submit(*job, **how)) or futures[-1]
        rig.loop.listeners.append(lambda _: setattr(clock, "is_waiting", not all(job.done() for job in futures)))
        rig.executor.warm_up(lambda: gk.connect(robot, "batch").close())
        rig.executor.submit(int).result()  # as it would have, in the seconds before the damage
        damage = [f"{spec}@{STRIKES_AT}" for spec in case.damage]
        walk = gk.drive(
            rig, velocity=(1, 0, 0), seconds=STRIKES_AT + AFTERWARDS, repertoire=repertoire_of(robot), damage=damage
        )
    with case.open() as rig:
        rig.stand()
        for spec in case.damage:
            rig.damage(spec)
        toppled = any(tick.truth.end.tilt > robot.settings.max_tilt for _ in range(6) for tick in rig.stand())
    along, window = walk.path[robot.ticks(STRIKES_AT) :, 0], robot.ticks(WINDOW)
    speeds = (along[window:] - along[:-window]) / WINDOW
    final = 0.0 if walk.stopped_by else (along[-1] - along[-1 - robot.ticks(15)]) / 15
    # Before the damage has had its effect, the robot may still be at speed. So count from the slowest moment.
    slowest = int(np.argmin(speeds[: robot.ticks(20)])) if final > 0 else 0
    regained = slowest + int(np.argmax(speeds[slowest:] >= 0.8 * final)) if final > 0 else 0
    never_slow = final > 0 and speeds[slowest] >= 0.8 * final
    return {
        "seconds": 0.0 if never_slow else regained * robot.period + WINDOW / 2 if final > 0 else AFTERWARDS,
        "final": final,
        "fell": walk.fell,
        "toppled": bool(toppled),
        "noticed": next((event.t - STRIKES_AT for event in walk.events if event.fault), None),
        "missed_ticks": walk.summary()["missed_ticks"],
        "policies": walk.policies,
        "events": [(event.t, event.message) for event in walk.events],
    }


def on_the_way():
    """Recovering on the way.

    Each robot is driven flat out in the twin, with `--gap` and `--worn`, and is damaged after 12 s in one of 30 more
    fresh cases. While it thinks, the loop keeps to the wall clock, as with `--realtime`. The time runs from the damage
    to the middle of the first 3 s, after its slowest, in which it makes good 80 % of its speed in the last 15 of 50 s.
    A robot that never slows that much has a time of 0, so the cases that do slow are also given apart.
    """
    falls = cases = 0
    for name, results in each_case(on_the_way_case, 1).items():
        seconds, name = [result["seconds"] for result in results], name.capitalize()
        slowed = [time for time in seconds if time > 0]
        yield f"{name}: seconds to 80 %", median_with_interval(seconds, 1), "12", np.median(seconds) <= 12
        yield (
            f"{name}: the same, in the {len(slowed)} that slow",
            median_with_interval(slowed, 1),
            "12",
            np.median(slowed) <= 12,
        )
        yield f"{name}: final speed, m/s", median_with_interval([result["final"] for result in results])
        standing = [result for result in results if not result["toppled"]]
        falls, cases = falls + sum(result["fell"] for result in standing), cases + len(standing)
    yield (
        "Falls, where the damage itself does not topple the robot",
        f"{falls} of {cases}",
        "1 in 20",
        falls <= cases / 20,
    )


def following_case(job):
    case = Case(*job, ())
    gait = gk.load_gait(gk.load_robot(case.name))
    best = made_good(minute(case, gait))
    return best, misses(case, gait, best)


def following():
    """Following a velocity.

    Each built-in walker's own gait, in the twin with `--worn` and three gaps. Its best speed is what `run` makes good
    in a minute. It is then driven for 20 s from standing at a third, two thirds and all of that, and at half of it
    while turning at 0.2 rad/s each way. The figure is the worst error in speed or turning, as a share of the command.
    Going straight, a turn counts as a share of 0.2 rad/s. A command that is scaled down counts as 100 %.
    """
    names = ("hexapod", *BODIES)
    with Workers() as pool:
        results = list(pool.map(following_case, [(name, SEED + gap) for name in names for gap in range(3)]))
    for number, name in enumerate(names):
        best, errors = zip(*results[3 * number : 3 * number + 3], strict=True)
        yield f"{name}, whose best is {np.median(best):.3f} m/s", f"{np.max(errors):.0%}", "15%", np.max(errors) <= 0.15


def transfer_case(job):
    name, seed = job
    robot = gk.load_robot(name)
    with scratch() as folder:
        gait = gk.learn(robot, folder / "gait.yaml", seed=seed).best_gait()
    speeds = []
    for engine in ("batch", "twin"):
        with gk.connect(robot, engine) as rig:
            speeds.append(made_good(rig.walk(gait, MINUTE)))
    return speeds


def transfer():
    """From the batch engine to the twin.

    `learn` with its defaults and three seeds, and then a minute of `run` in each engine, with no gap and no wear.
    """
    names = ("hexapod", *BODIES)
    with Workers() as pool:
        results = np.reshape(
            list(pool.map(transfer_case, [(name, SEED + n) for name in names for n in range(3)])), (-1, 3, 2)
        )
    for name, (batch, twin) in zip(names, results.swapaxes(1, 2), strict=True):
        figure = f"{np.median(batch):.3f} m/s; " + ", ".join(f"{share:.0%}" for share in twin / batch)
        yield f"{name}: median in the batch engine; kept in the twin", figure, "80%", (twin / batch).min() >= 0.8


def square():
    """A square, on someone else's robot.

    Interbotix's `pxmark4.urdf`, untouched, learns a gait with the defaults and gets a repertoire of 20,000 evaluations.
    It then drives round a square of 3 m in the twin, with `--gap` and `--worn`, and loses a leg halfway along the
    second side. Each of its six legs is lost in turn. The figure is the furthest that it stayed from any corner.
    """
    urdf, corners = shared("data/robots/interbotix_xshexapod_descriptions/urdf/pxmark4.urdf"), (3, 3 + 3j, 3j, 0)
    gait, repertoire = WORK / "pxmark4.yaml", WORK / "pxmark4.npz"
    learning = "learn", urdf, "--out", gait, "--resume"
    building = "repertoire", "build", urdf, "--evaluations", 20_000, "--workers", 1, "--out", repertoire, "--resume"
    with Workers() as pool:
        list(pool.map(lambda words: gaitkeeper(*words), (learning, building)))
        results = list(pool.map(partial(square_case, urdf, gait, repertoire, corners), range(6)))
    for leg, (distance, seconds, reached) in enumerate(results):
        yield f"`remove:leg{leg}`", f"{distance:.2f} m, in {seconds:.0f} s", "0.2 m", reached and distance <= 0.2


def square_case(urdf, gait, repertoire, corners, leg):
    places = [number for corner in corners for number in (corner.real, corner.imag)]
    command = "drive", urdf, "--gait", gait, "--repertoire", repertoire, "--gap", SEED + leg, "--worn", "--to"
    intact = gaitkeeper(*command, *places[:4], may_fail=True)["path"]
    halfway = next(t for t, x, y, _ in intact if y > 1.5 and x > 2.5)
    result = gaitkeeper(*command, *places, "--damage", f"remove:leg{leg}@{halfway}", may_fail=True)
    path = np.array(result["path"])[:, 1:3] @ [1, 1j]
    distances = [np.abs(path[len(path) // 2 * (corner == 0) :] - corner).min() for corner in corners]
    return max(distances), result["seconds"], result["reached"]

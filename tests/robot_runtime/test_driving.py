import json
import os
import pty
import subprocess
import termios
import time
from dataclasses import replace

import numpy as np
import pytest

import gaitkeeper as gk
from firmware_bridge.simulated.mock import MockBackend
from robot_runtime.control.clock import SimulatedClock
from robot_runtime.core.events import Event, EventKind
from robot_runtime.core.simulator import open_loop_goals
from robot_runtime.diagnosis.diagnose import diagnose
from robot_runtime.logs.reader import read_log
from sim_twin.simulation import Simulation
from sim_twin.simulator import EngineSimulator


def kinds(walk):
    return [event.kind for event in walk.events]


def as_real(robot, unasked="simulation", **options):
    """A simulation behind the interfaces that a user's own servos and tracker would have."""
    robot = replace(robot, settings=robot.settings.model_copy(update={"recover_unasked": unasked}))
    simulation = Simulation("batch", robot, gap=3)
    return gk.connect(robot, simulation.backend, pose=simulation.tracker, clock=SimulatedClock(), **options)


def test_it_loses_a_corner_leg_and_gets_there_without_falling(cli, tmp_path):
    result = cli(
        "drive", "hexapod", "--to", 4, 0, 4, -2, "--damage", "remove:leg0@6", "--gap", 2, "--worn", "--out", "g.yaml"
    )
    path = np.array(result["path"])
    assert (result["reached"], result["fell"]) == (True, False)
    assert np.hypot(path[:, 1] - 4, path[:, 2]).min() < 0.2 > np.hypot(*np.subtract(result["position"], (4, -2)))
    assert result["odometry"] == pytest.approx(result["position"], abs=0.1)
    assert np.diff(path[:-1, 0]) == pytest.approx(1)
    assert [name for _, name in result["policies"]][:: len(result["policies"]) - 1] == ["gait", "recovered gait"]
    assert gk.Gait.load(tmp_path / "g.yaml").suits[0] == "remove:leg0"
    again = cli("drive", "hexapod", "--velocity", 0.1, 0, 0, "--damage", "remove:leg0", "--gait", "g.yaml")
    assert len(again["policies"]) == 1  # the loss of that leg is no news to this gait


@pytest.mark.parametrize(
    ("real", "unasked", "on_fault", "outcome"),
    [
        (False, "simulation", None, "recovers"),
        (False, "simulation", "stop", "stops"),
        (False, "never", None, "limps"),
        (True, "simulation", None, "stops"),
        (True, "simulation", "continue", "limps"),
        (True, "always", "stop", "stops"),
        (True, "always", None, "recovers"),
    ],
)
def test_who_may_recover_on_the_way(spider, real, unasked, on_fault, outcome):
    robot = replace(spider, settings=spider.settings.model_copy(update={"recover_unasked": unasked}))
    with as_real(spider, unasked, on_fault=on_fault) if real else gk.connect(robot, "batch", on_fault=on_fault) as rig:
        walk = gk.drive(rig, velocity=(0.1, 0, 0), seconds=16, damage=["remove:leg1@1"])
    assert outcome == ("stops" if walk.stopped_by else "recovers" if len(walk.policies) > 1 else "limps")


def test_turning_and_slowing_raise_no_false_alarm(hexapod):
    places = np.random.default_rng(0).uniform(-2, 2, (10, 2))
    with gk.connect(hexapod, "batch", gap=6, worn=True) as rig:
        walk = gk.drive(rig, to=places)
    assert walk.reached and kinds(walk) == []


def test_a_robot_that_gets_nowhere_gives_up(spider):
    with gk.connect(spider, "batch") as rig:
        walk = gk.drive(rig, to=[(2, 0)], damage=["lock:all=0"], recover=False)
    assert (walk.reached, walk.stopped_by.kind) == (False, "no_progress")


def test_real_servos_never_walk_the_old_gait_where_it_would_topple_them(hexapod):
    ticks = []
    with as_real(hexapod, absent=["leg0"], listeners=[ticks.append]) as rig:
        rig.damage("remove:leg0")
        recovery = gk.recover(rig, gk.load_repertoire(hexapod), gk.load_gait(hexapod))
    assert max(tick.observation.pose.tilt for tick in ticks) < hexapod.settings.max_tilt / 2
    assert recovery.summary()["damaged_speed"] is None and recovery.recovered.speed > 0.15


def test_a_gait_that_still_works_is_kept_against_one_that_is_no_better(spider):
    class Slowest(gk.Search):
        def ask(self):
            return self.cell(int(np.argmin(np.abs(self.problem.repertoire.performance - 0.1))))

    with gk.connect(spider, "batch") as rig:
        rig.damage("payload:body=0.1")
        recovery = gk.recover(rig, gk.load_repertoire(spider), gk.load_gait(spider), Slowest(), 1)
    assert recovery.gait.parameters == gk.load_gait(spider).parameters
    assert recovery.describe().startswith("Found nothing better") and recovery.recovered.speed > 0.2


def test_a_gait_that_falls_in_its_confirming_walk_is_not_kept(hexapod, monkeypatch):
    with gk.connect(hexapod, "batch") as rig:
        rig.damage("remove:leg1")
        trial, fallen = rig.trial, []

        def first_confirmation_falls(gait, seconds, **options):
            walk = trial(gait, seconds, **options)
            if seconds > 5 and not fallen:
                fallen.append(gait.parameters)
                return replace(walk, stopped_by=Event(0, EventKind.FALL, None, "the robot has fallen over"))
            return walk

        monkeypatch.setattr(rig, "trial", first_confirmation_falls)
        recovery = gk.recover(rig, gk.load_repertoire(hexapod), gk.load_gait(hexapod), "ite", 4, stop_early=False)
    assert fallen and recovery.gait.parameters not in fallen and not recovery.recovered.stopped_by


def test_a_perfect_match_is_a_diagnosis(spider):
    gait, simulator, damage = gk.load_gait(spider), EngineSimulator(spider), (gk.Damage.parse("remove:leg2"),)
    walk = simulator.play(open_loop_goals(spider, gait.generator, np.array([gait.parameters]), 3), damage).row(0)
    diagnosis = diagnose(simulator, [walk])
    assert (diagnosis.fits, diagnosis.situation) == (True, damage)


def test_worn_gears_are_diagnosed_as_wear_and_not_as_damage(hexapod):
    with gk.connect(hexapod, gap=4, worn=True) as rig:
        diagnosis = diagnose(rig.simulator, [rig.probe(gk.load_gait(hexapod), 3).evidence])
    assert [damage.kind for damage in diagnosis.situation] == ["wear"]


@pytest.mark.parametrize("log", [None, "learn.mcap"])
def test_a_gait_that_drags_the_body_is_not_learned_with_or_without_a_log(write_robot, tmp_path, log):
    robot = gk.load_robot(write_robot(axis="z", length=0.02, mounted_at=None, body_may_touch_ground=False))
    with pytest.raises(gk.RunFailed, match="dragged the body"):
        gk.learn(robot, tmp_path / "gait.yaml", 5, seconds=1, log=log and tmp_path / log)


class Wild(gk.Policy):
    def __init__(self, *angles):
        self.angles = angles

    def step(self, observation, command):
        return self.angles[round(8 * observation.t) % len(self.angles)]


def test_a_users_policy_is_held_to_the_limits_and_logged(spider, tmp_path):
    with gk.connect(spider, "mock", imc="adaptive", log=tmp_path / "wild.mcap") as rig:
        walk = rig.walk(Wild(*(np.full(8, angle) for angle in (1e300, np.nan, -np.inf, -50))), 3)
        with pytest.raises(gk.RunFailed, match="each of the 8 joints"):
            rig.walk(Wild([0, 1]), 1)
    goals = np.array([tick.goals for tick in walk.ticks])
    assert (
        0.5 < np.abs(goals).max() <= 1 and (np.abs(np.diff(goals, axis=0)) <= spider.motors.top_speed / 8 + 1e-9).all()
    )
    assert sum(tick.phase == "walk" for tick in read_log(tmp_path / "wild.mcap").ticks) == 24


def test_a_users_back_end_is_not_given_a_policy_that_fails_in_simulation(hexapod):
    servos, ticks = MockBackend(hexapod.servos, hexapod.stand), []
    with gk.connect(hexapod, servos, clock=SimulatedClock(), listeners=[ticks.append]) as rig:
        with pytest.raises(gk.RunFailed, match="In simulation this policy"):
            rig.walk(Wild(np.tile([0, -1, -1], 6)), 2)
        assert ticks == [] and not servos.read().powered.any()


@pytest.mark.realtime
def test_the_keyboard_drives_and_the_terminal_is_restored(start):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    process = start("drive", "spider", "--backend", "batch", "--json", stdin=theirs, stderr=subprocess.PIPE)
    assert b"Space stops" in process.stderr.readline()
    for keys, seconds in ((b"wW\x1b[A", 3), (b"s\x1b[D\x1b[D", 3), (b" ", 1), (b"q", 0)):
        os.write(ours, keys)
        time.sleep(seconds)
    result = json.loads(process.stdout.read())
    assert result["position"][0] > 0.5 and result["turned"] > 0.4
    assert termios.tcgetattr(theirs) == before

"""Each file here was written by the release that introduced its format. Never rewrite one: add the new version."""

import re
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaitkeeper as gk
from calibration.mapping import Mapping
from calibration.numbering import Numbering
from gaitkeeper.profile import Profile, state_folder
from gaitkeeper.recovery import pose_problem
from gaitkeeper.studies.recovery import Outcome
from robot_runtime.daemon.jobs import Jobs
from robot_runtime.daemon.memory import Memory, Saved
from robot_runtime.description.fits import Fits
from robot_runtime.imc.modes import make_controller
from robot_runtime.imc.store import Models
from robot_runtime.learning import checkpoint
from robot_runtime.learning.learner import LearningSettings
from robot_runtime.learning.learners import make_learner
from robot_runtime.logs.reader import read_log
from robot_runtime.pose.camera import Camera
from robot_runtime.storage.arrays import read_arrays
from robot_runtime.storage.documents import read_document

HERE = Path(__file__).parent
ROBOT = gk.load_robot(HERE / "robot.yaml")


def models(path):
    shutil.copy(path, path.with_name("adaptive.npz"))
    return Models(ROBOT, path.parent)["adaptive"].arrays()["trust"].shape


def trials_resumed(path):
    settings = read_arrays(LearningSettings, path, "learning", 2, "")[0].model_copy(
        update={"format": "gaitkeeper-learning/2"}
    )
    learners, imc = [make_learner(ROBOT, settings)], make_controller(settings.imc, ROBOT, (5,))
    checkpoint.unpack(checkpoint.load_checkpoint(path, settings, checkpoint.pack(learners, imc)), learners, imc)
    return learners[0].tried.shape


# How to open each, and something that it holds.
FILES = {
    "robot.yaml": (lambda path: len(gk.load_robot(path).joints), 4),
    "gait.yaml": (lambda path: gk.load_gait(ROBOT, path).suits, ["unpower:leg1"]),
    "repertoire.npz": (lambda path: gk.load_repertoire(ROBOT, path).summary()["evaluations"], 40),
    "calibration.yaml": (lambda path: round(gk.load_robot(ROBOT.path, path).upper[3], 3), 0.717),
    "fit.yaml": (lambda path: list(read_document(Fits, path, "fit", 1).fits), ["XL330-M288"]),
    "profile.yaml": (lambda path: Profile.merge(path).pose, "udp:9750"),
    "camera.yaml": (lambda path: read_document(Camera, path, "camera", 1).floor[3], (2, 1)),
    "backup.yaml": (lambda path: Numbering(None, path).changes["leg0_knee"].before.baud, 57_600),
    "mapping.yaml": (lambda path: Mapping(ROBOT, path).ids, {"leg0_hip": 3}),
    "daemon.yaml": (lambda path: read_document(Saved, path, "daemon", 1).trials[0].result().score, 0.1),
    "outcome.yaml": (lambda path: read_document(Outcome, path, "outcome", 2).method, "default"),
    "outcome2.yaml": (lambda path: read_document(Outcome, path, "outcome", 2).turned is not None, True),
    "gait2.yaml": (lambda path: gk.load_gait(ROBOT, path).valid_steering.trim is not None, True),
    "learning.npz": (trials_resumed, (5, 13)),
    "learning2.npz": (trials_resumed, (5, 13)),
    "models.npz": (models, (4,)),
    "log.mcap": (lambda path: (read_log(path).robot().name, read_log(path).events[0].joint), ("snake", "leg0_hip")),
}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")

    def open_as(name, content):
        (folder / name).write_bytes(content)
        return FILES[name][0](folder / name)

    return open_as


@pytest.mark.parametrize("name", FILES)
def test_it_opens(opened, name):
    assert opened(name, (HERE / name).read_bytes()) == FILES[name][1]


@pytest.mark.parametrize("name", FILES)
def test_an_empty_file_or_one_of_another_kind_is_refused(opened, name):
    for content in (b"", *((HERE / other).read_bytes() for other in FILES if other[:4] != name[:4])):
        with pytest.raises(gk.BadInput) as refusal:
            opened(name, content)
        assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", FILES)
def test_a_newer_version_asks_for_an_upgrade(opened, name, tmp_path):
    content = re.sub(rb"(gaitkeeper-[a-z]+)/[12]", rb"\1/9", (HERE / name).read_bytes())
    if name.endswith(".npz"):
        arrays = dict(np.load(HERE / name))
        np.savez(
            tmp_path / name, **arrays | {"header": str(arrays["header"]).replace('/1"', '/99"').replace('/2"', '/99"')}
        )
        content = (tmp_path / name).read_bytes()
    with pytest.raises(gk.BadInput, match="Upgrade"):
        opened(name, content)


@pytest.mark.parametrize("name", FILES)
@given(st.floats(0, 1), st.sampled_from([None, b"\xff", b".nan", b"-1", b"[", b"1e999"]))
def test_a_cut_or_spoiled_file_is_refused_in_words_or_still_opens(opened, name, share, patch):
    content = (HERE / name).read_bytes()
    at = int(share * len(content))
    try:
        opened(name, content[:at] + (patch + content[at + len(patch) :] if patch else b""))
    except gk.BadInput as error:
        assert name in str(error) or "adaptive.npz" in str(error) or "bench range" in str(error)
    except (KeyError, IndexError) as error:
        assert error.__traceback__.tb_next.tb_next.tb_next is None  # it opened, without the value that we look for


def test_a_build_that_was_killed_resumes(tmp_path):
    shutil.copy(HERE / "build.npz", tmp_path / "map.npz.checkpoint")
    before, counts = gk.Repertoire.load(HERE / "build.npz"), []
    options = {"seed": 5, "workers": 1, "resume": True, "on_progress": lambda done, _: counts.append(done)}
    built = gk.build_repertoire(ROBOT, 400, tmp_path / "map.npz", **options)
    assert before.summary()["evaluations"] == 259 < counts[0]
    assert len(built) >= len(before) and built.summary()["qd_score"] >= before.summary()["qd_score"]


def test_a_daemons_state_folder_is_found_and_its_recovery_goes_on(tmp_path):
    shutil.copytree(HERE / "state", tmp_path, dirs_exist_ok=True)
    profile = Profile(backend="batch", calibration=HERE / "calibration.yaml")
    robot = profile.calibrated(ROBOT)
    with closing(Memory(state_folder(robot, profile, tmp_path), robot)) as memory:
        saved = memory.saved
        assert (saved.gait, list(saved.gaits), saved.absent) == ("learned", ["learned", "recovered"], ["leg1_knee"])
        for folder in (memory.folder, memory.models_folder):
            assert Models(robot, folder)["adaptive"].arrays()["lessons"].any()
        problem = pose_problem(robot, gk.load_repertoire(ROBOT, HERE / "repertoire.npz"), None)
        jobs = Jobs(robot, memory, {"own": problem.gait}, problem)
        with gk.connect(robot, "batch") as rig:
            assert jobs.walk(rig, 1, True, print, print) is None
            jobs.recover(rig, "map-random", 2, is_confined=True)
    assert [trial.cell for trial in jobs.trials][:1] == [7] and len(jobs.trials) == 2

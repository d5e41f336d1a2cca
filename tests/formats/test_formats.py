"""Each file here was written by the release that introduced its format. Never rewrite one: add the new version."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaitkeeper as gk
from calibration.mapping import Mapping
from calibration.numbering import Numbering
from gaitkeeper.profile import Profile
from gaitkeeper.studies.recovery import Outcome
from robot_runtime.daemon.memory import Saved
from robot_runtime.description.fits import Fits
from robot_runtime.imc.modes import make_controller
from robot_runtime.imc.store import Models
from robot_runtime.learning import session
from robot_runtime.learning.learner import LearningSettings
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
    lesson = read_arrays(LearningSettings, path, "learning", 1, "")[0]
    learners, imc = [session.make_learner(ROBOT, lesson)], make_controller(lesson.imc, ROBOT, (5,))
    session.unpack(session.load_checkpoint(path, lesson, session.pack(learners, imc)), learners, imc)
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
    "daemon.yaml": (lambda path: read_document(Saved, path, "daemon", 1).trials[0].told().score, 0.1),
    "outcome.yaml": (lambda path: read_document(Outcome, path, "outcome", 1).method, "default"),
    "learning.npz": (trials_resumed, (5, 13)),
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
    for content in (b"", *((HERE / other).read_bytes() for other in FILES if other != name)):
        with pytest.raises(gk.BadInput) as refusal:
            opened(name, content)
        assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", FILES)
def test_a_newer_version_asks_for_an_upgrade(opened, name, tmp_path):
    content = (HERE / name).read_bytes().replace(f"-{Path(name).stem}/1".encode(), f"-{Path(name).stem}/2".encode())
    if name.endswith(".npz"):
        arrays = dict(np.load(HERE / name))
        np.savez(tmp_path / name, **arrays | {"header": str(arrays["header"]).replace('/1"', '/2"')})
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

"""The camera source, on pictures that PyBullet renders of the walking twin."""

import math

import cv2
import numpy as np
import pybullet
import pytest
import yaml

import gaitkeeper as gk
from robot_runtime.pose.camera import Camera, TagTracker, tag_image
from robot_runtime.pose.sources import open_pose_source

WIDTH, HEIGHT, FIELD_OF_VIEW = 1280, 720, math.radians(70)
FLOOR = {1: (-0.4, -0.45), 2: (1.7, -0.45), 3: (1.7, 0.45), 4: (-0.4, 0.45)}
ABOVE_BASE = 0.03


@pytest.fixture(scope="module")
def pictures(hexapod, tmp_path_factory):
    """Pictures from a tilted camera before and after a trial, and the poses that they show."""
    folder, shots = tmp_path_factory.mktemp("tags"), []
    with gk.connect(hexapod, gap=2) as rig:
        here = {"physicsClientId": rig.witness.engine._id}

        def tag(number, position, orientation=(0, 0, 0, 1)):
            cv2.imwrite(str(folder / f"{number}.png"), cv2.cvtColor(tag_image(number, 256), cv2.COLOR_GRAY2BGR))
            corners = 0.085 * np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]])
            mesh = {"vertices": corners.tolist(), "indices": [0, 1, 2, 0, 2, 3], "normals": [[0, 0, 1]] * 4}
            shape = pybullet.createVisualShape(pybullet.GEOM_MESH, **mesh, uvs=[[0, 1], [0, 0], [1, 0], [1, 1]], **here)
            body = pybullet.createMultiBody(0, -1, shape, position, orientation, **here)
            texture = pybullet.loadTexture(str(folder / f"{number}.png"), **here)
            pybullet.changeVisualShape(body, -1, textureUniqueId=texture, rgbaColor=[1] * 4, **here)
            return body

        def shoot():
            pose = rig.locate()
            badge = tag(
                0, *pybullet.multiplyTransforms(pose.position, pose.orientation, (0, 0, ABOVE_BASE), (0, 0, 0, 1))
            )
            upright = math.degrees(2 * math.atan(math.tan(FIELD_OF_VIEW / 2) * HEIGHT / WIDTH))
            view = pybullet.computeViewMatrix((0.45, -0.25, 2.0), (0.65, 0, 0), (0.05, 1, 0))
            lens = pybullet.computeProjectionMatrixFOV(upright, WIDTH / HEIGHT, 0.1, 10)
            pixels = np.array(pybullet.getCameraImage(WIDTH, HEIGHT, view, lens, **here)[2], np.uint8)
            shots.append((cv2.GaussianBlur(pixels.reshape(HEIGHT, WIDTH, 4)[..., :3], (3, 3), 0), pose))
            pybullet.removeBody(badge, **here)

        for number, place in FLOOR.items():
            tag(number, (*place, 0.002))
        shoot()
        rig.step(gk.load_gait(hexapod), 5)
        shoot()
    return shots


def camera(**changes):
    return Camera(**{"field_of_view": FIELD_OF_VIEW, "tag_height": 0.145 + ABOVE_BASE, "floor": FLOOR} | changes)


def test_a_trials_travel_is_measured_to_a_centimetre(pictures):
    tracker = TagTracker(camera())
    (start, true_start), (end, true_end) = ((tracker.locate(image), pose) for image, pose in pictures)
    error = end.travel_since(start) - true_end.travel_since(true_start)
    print(f"travel {true_end.travel_since(true_start)} m, error {error} m")
    assert true_end.travel_since(true_start)[0] > 1
    assert np.hypot(*error) < 0.01


def test_a_camera_number_in_quotes_is_still_a_number():
    assert [camera(device=device).device for device in ("1", "/dev/video1")] == [1, "/dev/video1"]


def test_a_mirrored_floor_plan_is_refused(pictures):
    tracker = TagTracker(camera(floor={number: (x, -y) for number, (x, y) in FLOOR.items()}))
    assert tracker.locate(pictures[0][0]) is None
    assert "not where the file says" in tracker.complaint


def test_a_video_is_a_pose_source(pictures, tmp_path):
    for number in range(3):
        cv2.imwrite(str(tmp_path / f"{number}.png"), pictures[1][0])
    (tmp_path / "camera.yaml").write_text(
        yaml.safe_dump(camera(device=str(tmp_path / "%d.png")).model_dump(mode="json"))
    )
    with open_pose_source(f"camera:{tmp_path / 'camera.yaml'}", None) as source:
        assert source._newest[1].position[:2] == pytest.approx(pictures[1][1].position[:2], abs=0.01)

"""Poses from an overhead camera that sees one AprilTag on the robot and four or more on the floor."""

import math
import time
from pathlib import Path
from typing import Literal, Self

import cv2
import numpy as np
from pydantic import Field, model_validator

from firmware_bridge.errors import RunFailed
from firmware_bridge.units import Floats
from robot_runtime.pose.source import Pose
from robot_runtime.pose.stream import PoseStream
from robot_runtime.storage.documents import Angle, Section, read_document

TAGS = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
MAX_PIXEL_ERROR = 8.0


class Camera(Section):
    """`floor` gives each floor tag's centre in metres. The top edge of the robot's tag faces forward."""

    format: Literal["gaitkeeper-camera/1"] = "gaitkeeper-camera/1"
    device: int | str = Field(default=0, union_mode="left_to_right")
    resolution: tuple[int, int] = (1280, 720)
    field_of_view: Angle = Field(gt=0.1, lt=3)
    distortion: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)
    tag: int = 0
    tag_height: float = Field(ge=0, le=2)
    floor: dict[int, tuple[float, float]] = Field(min_length=4)

    @model_validator(mode="after")
    def _spans_the_floor(self) -> Self:
        places = np.array(list(self.floor.values()))
        if self.tag in self.floor or np.linalg.svd(places - places.mean(axis=0))[1][-1] < 0.1:
            raise ValueError("floor: put the tags at the corners of the arena, and give the robot a tag of its own")
        return self


class TagTracker:
    """The floor tags fix the camera. The robot's tag is where its rays meet a level plane at its height."""

    def __init__(self, camera: Camera) -> None:
        parameters = cv2.aruco.DetectorParameters()
        parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        self._camera, self._detector = camera, cv2.aruco.ArucoDetector(TAGS, parameters)
        self._mount: tuple[Floats, Floats] | None = None
        self.complaint = "no picture has arrived"

    def locate(self, image: np.ndarray) -> Pose | None:
        camera, (height, width) = self._camera, image.shape[:2]
        focal = width / 2 / math.tan(camera.field_of_view / 2)
        lens = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        corners, ids, _ = self._detector.detectMarkers(image)
        rays = {
            int(tag): cv2.undistortPoints(points.reshape(-1, 1, 2), lens, np.array(camera.distortion)).reshape(4, 2)
            for tag, points in zip(() if ids is None else ids.ravel(), corners, strict=True)
        }
        if camera.floor.keys() <= rays.keys():
            self._fix_camera(np.array([rays[tag].mean(axis=0) for tag in camera.floor], float), focal)
        elif self._mount is None:
            self.complaint = f"the floor tags {sorted(camera.floor.keys() - rays.keys())} are not in view"
        if self._mount is None or camera.tag not in rays:
            return None
        rotation, lens_at = self._mount
        directions = np.column_stack([rays[camera.tag], np.ones(4)]) @ rotation
        points = lens_at + directions * (camera.tag_height - lens_at[2]) / directions[:, 2:]
        (x, y, _), (ahead_x, ahead_y, _) = points.mean(axis=0), points[0] + points[1] - points[2] - points[3]
        across_x, across_y, _ = points[0] + points[3] - points[1] - points[2]
        return Pose.on_floor(x, y, math.atan2(ahead_y - across_x, ahead_x + across_y), camera.tag_height)

    def _fix_camera(self, rays: Floats, focal: float) -> None:
        places = np.array([(*place, 0.0) for place in self._camera.floor.values()])
        _, turn, shift = cv2.solvePnP(places, rays, np.eye(3), None)
        rotation = cv2.Rodrigues(turn)[0]
        lens_at, seen = -rotation.T @ shift.ravel(), places @ rotation.T + shift.ravel()
        if (
            lens_at[2] > self._camera.tag_height
            and np.abs(seen[:, :2] / seen[:, 2:] - rays).max() * focal < MAX_PIXEL_ERROR
        ):
            self._mount, self.complaint = (rotation, lens_at), f"tag {self._camera.tag} is not in view"
        else:
            self._mount, self.complaint = None, "the floor tags are not where the file says, with y to the left of x"


class CameraPoses(PoseStream):
    def __init__(self, path: Path) -> None:
        camera = read_document(Camera, path, "camera", 1)
        self._tracker, self._capture = TagTracker(camera), cv2.VideoCapture(camera.device)
        if not self._capture.isOpened():
            raise RunFailed(f"Cannot open the camera {camera.device!r}. Check its cable, and `device` in {path}.")
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.resolution[0])
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.resolution[1])
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # a queued picture would be an old one
        super().__init__("the camera", self._tracker.complaint)

    def close(self) -> None:
        super().close()
        self._capture.release()

    def _receive(self) -> None:
        (arrived, image), now = self._capture.read(), time.monotonic()
        if not arrived:
            time.sleep(0.05)
        elif pose := self._tracker.locate(image):
            self._publish(now, pose)
        self._complaint = self._tracker.complaint


def tag_image(tag: int, pixels: int = 800) -> np.ndarray:
    """A tag with the white margin that it needs."""
    return np.pad(cv2.aruco.generateImageMarker(TAGS, tag, pixels), pixels // 8, constant_values=255)

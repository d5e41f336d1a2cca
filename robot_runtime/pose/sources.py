"""Every pose source that `--pose` can name. A new one is a new module and a case here."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from firmware_bridge.errors import BadInput, require_extra
from robot_runtime.pose.source import PoseSource
from robot_runtime.pose.tape import Measure, TapeMeasure
from robot_runtime.pose.udp import UdpPoses


@contextmanager
def open_pose_source(spec: str, measure: Measure | None) -> Iterator[PoseSource]:
    match spec.partition(":"):
        case "tape", "", "":
            if measure is None:
                raise BadInput("A tape measure needs someone to read it. Pass `measure` to connect.")
            yield TapeMeasure(measure)
        case "camera", ":", path:
            require_extra("cv2", "camera", "A camera")
            from robot_runtime.pose.camera import CameraPoses

            with closing(CameraPoses(Path(path))) as camera:
                camera.wait_for_first()
                yield camera
        case _:
            with closing(UdpPoses(spec)) as stream:
                stream.wait_for_first()
                yield stream

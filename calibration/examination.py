"""`bench check` from start to end: what is tested when, and what is written to the calibration."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from calibration.checking import Finding, check_readings, measure_bus, nudge, sweep
from firmware_bridge.dynamixel.backend import DynamixelBackend
from firmware_bridge.units import Floats
from robot_runtime.control.rig import Rig
from robot_runtime.description.calibration import Calibration
from robot_runtime.description.robot import Robot

# Asks what a joint did. The answer is `yes`, `reversed`, `again`, or the name of the joint that moved.
Ask = Callable[[int], str]


class Examination:
    def __init__(
        self,
        robot: Robot,
        path: Path,
        open_rig: Callable[[], AbstractContextManager[Rig]],
        on_finding: Callable[[Finding], None],
    ) -> None:
        self._robot, self._path, self._open_rig, self._on_finding = robot, path, open_rig, on_finding
        self.calibration = Calibration.load(path, robot)
        self.findings: list[Finding] = []
        self.bus: dict[str, float] = {}

    def run(self, joints: Sequence[int], ask: Ask | None, ask_again: bool) -> Iterator[int]:
        """Yields each joint once it has been nudged. Ranges are swept last, when directions are right."""
        unswept = []
        with self._open_rig() as rig:
            assert isinstance(rig.backend, DynamixelBackend)
            self.bus = measure_bus(rig.backend)
            pose = _present_pose(rig)
            for finding in check_readings(rig):
                self._note(finding)
            for joint in () if rig.loop.halt else joints:
                is_new = ask_again or not self.calibration.joints[self._robot.joints[joint]].confirmed
                if self._moves_rightly(rig, pose, joint, ask if is_new else None) and is_new:
                    unswept += self._confirm_unless_unmeasured(joint)
                yield joint
        if unswept:
            with self._open_rig() as rig:
                pose = _present_pose(rig)
                for joint in unswept:
                    if not self._note(sweep(rig, pose, joint)):
                        self._change(joint, confirmed=True)

    def _moves_rightly(self, rig: Rig, pose: Floats, joint: int, ask: Ask | None) -> bool:
        name, answer = self._robot.joints[joint], "again"
        while answer == "again":
            if self._note(nudge(rig, pose, joint)):
                return False
            answer = ask(joint) if ask else "yes"
        if answer == "reversed":
            known = self.calibration.joints[name]
            ends = {{"lower": "upper", "upper": "lower"}[end]: count for end, count in known.ends.items()}
            self._change(joint, direction=-known.direction, ends=ends, confirmed=False)
            self._note(Finding(name, "reversed", "turned the other way, and its direction is now corrected"))
        elif answer not in ("yes", name):
            self._change(joint, confirmed=False)
            self._note(
                Finding(name, "swapped", f"has the id of the servo in {answer}. Run `bench map`, then `bench zero`")
            )
            return False
        return True

    def _confirm_unless_unmeasured(self, joint: int) -> list[int]:
        measured = self.calibration.joints[self._robot.joints[joint]].measured_range is not None
        self._change(joint, confirmed=measured)
        return [] if measured else [joint]

    def _note(self, finding: Finding | None) -> bool:
        if finding:
            self.findings.append(finding)
            self._on_finding(finding)
        return bool(finding)

    def _change(self, joint: int, **changes: object) -> None:
        self.calibration = self.calibration.with_joint(self._robot.joints[joint], **changes)
        self.calibration.save(self._path, force=True)


def _present_pose(rig: Rig) -> Floats:
    rig.loop.resume()
    reading = rig.loop.observe().reading
    return np.where(reading.answered, reading.position, rig.robot.stand)

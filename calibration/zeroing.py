"""Takes the pose that a robot is held in as its zero."""

from collections.abc import Sequence

from firmware_bridge.dynamixel.port import Port
from firmware_bridge.dynamixel.scan import Found, scan
from firmware_bridge.errors import RunFailed
from firmware_bridge.servos.models import Servo
from robot_runtime.description.calibration import Calibration, JointCalibration
from robot_runtime.description.robot import Robot


def find_servos(port: Port, servos: Sequence[Servo], bauds: Sequence[int] = ()) -> dict[str, Found]:
    """Each joint's servo as it is now, or an error that lists all that is wrong."""
    by_id: dict[int, Found] = {}
    for answer in scan(port, bauds, [servo.id for servo in servos]):
        by_id.setdefault(answer.id, answer)
        if len(by_id) == len(servos):
            break
    missing = [
        f"{servo.joint} (id {servo.id})" for servo in servos if not (servo.id in by_id and _readable(by_id[servo.id]))
    ]
    problems = [f"{', '.join(missing)}: no answer. Check power and cables, or use --absent."] if missing else []
    problems += [
        f"{servo.joint} (id {servo.id}): the robot file says {servo.model.name}, but the bus has {found.model_name}."
        for servo in servos
        if (found := by_id.get(servo.id)) and found.model_name != servo.model.name
    ]
    if len(rates := sorted({found.baud for found in by_id.values()})) > 1:
        problems.append(f"The servos are at different baud rates, {rates}. Give them all the same one.")
    if problems:
        raise RunFailed("The bus does not match the robot.\n- " + "\n- ".join(problems))
    return {servo.joint: by_id[servo.id] for servo in servos}


def _readable(found: Found) -> bool:
    return bool(found.registers) or found.model is None


def zero_calibration(robot: Robot, found: dict[str, Found], emulated: bool) -> Calibration:
    joints = {
        servo.joint: JointCalibration.model_validate(
            {
                "id": servo.id,
                "model": servo.model.name,
                "protocol": seen.protocol,
                "zero": seen.registers["position"] % servo.model.ticks,
                "homing_offset": seen.registers.get("homing_offset", 0),
                "drive_mode": seen.registers.get("drive_mode", 0),
            }
        )
        for servo in robot.servos
        if (seen := found.get(servo.joint))
    }
    return Calibration(robot=robot.identity, baud=next(iter(found.values())).baud, emulated=emulated, joints=joints)

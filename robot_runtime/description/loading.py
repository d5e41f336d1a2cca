"""From a robot file, a Revolve body or a URDF to a `Robot`."""

import math
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput, unknown
from firmware_bridge.servos.models import Servo, ServoModel, servo_model
from robot_runtime.description.body import Body, Hinge
from robot_runtime.description.fits import Fits
from robot_runtime.description.limbs import limbed_body
from robot_runtime.description.modules import modular_body
from robot_runtime.description.revolve import read_revolve
from robot_runtime.description.robot import Robot
from robot_runtime.description.robot_file import JointSettings, RobotFile
from robot_runtime.description.urdf import read_urdf
from robot_runtime.storage.documents import read_document, read_yaml, validate
from robot_runtime.storage.files import check_format

# A bare URDF gets the first of these with twice the torque needed to carry half of the robot on one leg.
SERVOS_BY_STRENGTH = ("XL430-W250", "MX-28(2.0)", "XM430-W350", "MX-64(2.0)")
LEVER = 0.08  # metres from a lifting joint to the foot, on a typical small robot


def read_robot(path: Path) -> Robot:
    if path.suffix.lower() in (".urdf", ".xml", ".xacro"):
        body = read_urdf(path)
        return make_robot(RobotFile(name=path.stem, urdf=path.name, servo=_servo_for(body)), path, body)
    document = read_yaml(path)
    if "body" in document and "format" not in document:
        return make_robot(RobotFile(name=path.stem, modules=read_revolve(document, path)), path)
    check_format(path, document.get("format"), "robot", 1)
    return make_robot(validate(RobotFile, document, path), path)


def make_robot(settings: RobotFile, path: Path, body: Body | None = None) -> Robot:
    """The robot that `settings` describe. Other files are found relative to `path`."""
    try:
        robot = _equip(settings, path, body or _body(settings, path))
        if settings.fit:
            fits = read_document(Fits, path.parent / settings.fit, "fit", 1).fits
            if not fits.keys() & {servo.model.name for servo in robot.servos}:
                raise BadInput(f"fit: it is for {', '.join(fits)}, which this robot lacks. Use another, or none.")
            robot = robot.fitted(fits)
        settings.generator.size(robot)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    return robot


def _servo_for(body: Body) -> str:
    needed = body.mass * 9.81 * LEVER
    return next(
        (name for name in SERVOS_BY_STRENGTH if servo_model(name).stall_torque >= needed), SERVOS_BY_STRENGTH[-1]
    )


def _body(settings: RobotFile, path: Path) -> Body:
    if settings.base and settings.limbs:
        return limbed_body(settings.base, settings.limbs)
    if settings.modules:
        return modular_body(settings.modules)
    return read_urdf(path.parent / str(settings.urdf))


def _equip(settings: RobotFile, path: Path, body: Body) -> Robot:
    names = [hinge.name for hinge in body.hinges]
    if settings.follow and (settings.follow not in names or settings.mounted_at is None):
        raise BadInput(f"follow: name a joint of a mounted robot, one of {', '.join(names)}.")
    legs = _legs(settings, body, names)
    leg_of = {joint: leg for leg, joints in legs.items() for joint in joints}
    servos: list[Servo] = []
    angles = []
    for number, (hinge, joint) in enumerate(zip(body.hinges, _joint_settings(settings, names), strict=True)):
        model = servo_model(joint.servo or settings.servo)
        servo = Servo(hinge.name, number + 1 if joint.id is None else joint.id, model, leg_of.get(number))
        for other in servos:
            if other.id == servo.id:
                raise BadInput(f"joints: {other.joint} and {servo.joint} both have id {servo.id}. Give each its own.")
        servos.append(servo)
        angles.append(_angles(hinge, joint, model))
    if not settings.mounted_at and not any(link.shapes for link in body.links):
        raise BadInput("The body has no collision shapes, so it would fall through the ground. Add some.")
    return Robot(settings, path, body, tuple(servos), legs, *np.array(angles).T.copy())


def _joint_settings(settings: RobotFile, names: list[str]) -> list[JointSettings]:
    """Each joint's settings. Keys may be patterns such as `*_knee`; later keys win."""
    merged = dict.fromkeys(names, JointSettings())
    for pattern, joint in (settings.joints or {}).items():
        matches = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
        if not matches:
            raise BadInput(f"joints: {unknown('joint', pattern, names)}")
        for name in matches:
            merged[name] = merged[name].model_copy(update=joint.model_dump(exclude_none=True))
    return list(merged.values())


def _angles(hinge: Hinge, joint: JointSettings, model: ServoModel) -> tuple[float, float, float, float]:
    """Lower limit, upper limit, standing angle and resting angle."""
    reach = (model.ticks / 2 - 1) * model.tick_angle
    lower, upper = joint.range or hinge.range
    lower, upper = max(lower, -reach), min(upper, reach)
    if lower >= upper:
        raise BadInput(f"The range of {hinge.name} is empty. Give the lower limit first, within the servo's travel.")
    stand = min(max(0.0, lower), upper) if joint.stand is None else joint.stand
    rest = stand if joint.rest is None else joint.rest
    for key, angle in (("stand", stand), ("rest", rest)):
        if not lower <= angle <= upper:
            span = f"{math.degrees(lower):.0f}deg to {math.degrees(upper):.0f}deg"
            raise BadInput(f"joints.{hinge.name}.{key} lies outside the joint's range. Keep it within {span}.")
    return lower, upper, stand, rest


def _legs(settings: RobotFile, body: Body, names: list[str]) -> dict[str, tuple[int, ...]]:
    if settings.legs is not None:
        legs = settings.legs
    elif settings.limbs:
        legs = {name: [f"{name}_{part.joint}" for part in limb.segments] for name, limb in settings.limbs.items()}
    else:
        legs = {f"leg{number}": joints for number, joints in enumerate(body.limbs())}
    taken: set[str] = set()
    for leg, joints in legs.items():
        for joint in set(joints) - set(names):
            raise BadInput(f"legs.{leg}: {unknown('joint', joint, names)}")
        if not joints or taken & set(joints) or len(set(joints)) < len(joints):
            raise BadInput(f"legs.{leg} is empty or repeats a joint. List each joint in one leg at most.")
        if leg == "all" or (leg in names and joints != [leg]):
            raise BadInput(
                f"legs.{leg} could be mistaken for {'every joint' if leg == 'all' else 'a joint'}. Rename it."
            )
        taken |= set(joints)
    return {leg: tuple(names.index(joint) for joint in joints) for leg, joints in legs.items()}

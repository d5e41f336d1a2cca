"""Writes a body as URDF, for PyBullet and for export."""

import warnings
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from firmware_bridge.servos.motors import Motors
from firmware_bridge.units import Floats
from robot_runtime.description.body import Body, Link
from robot_runtime.description.geometry import Shape, frame, rotation_of


def numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.12g}" for value in values)


def to_urdf(name: str, body: Body, ranges: Floats, motors: Motors) -> str:
    robot = Element("robot", name=name)
    for link in body.links:
        robot.append(_link(link))
    for number, (link, hinge) in enumerate(zip(body.links[1:], body.hinges, strict=True)):
        joint = SubElement(robot, "joint", name=hinge.name, type="revolute")
        SubElement(joint, "parent", link=str(link.parent))
        SubElement(joint, "child", link=link.name)
        joint.append(_origin(link.origin))
        SubElement(joint, "axis", xyz=numbers(hinge.axis))
        effort = motors.torque_limit[number]
        limits = (*ranges[number], effort, effort / motors.damping[number])
        SubElement(
            joint, "limit", dict(zip(("lower", "upper", "effort", "velocity"), numbers(limits).split(), strict=True))
        )
    indent(robot)
    return tostring(robot, encoding="unicode") + "\n"


def _link(link: Link) -> Element:
    element = Element("link", name=link.name)
    inertial = SubElement(element, "inertial")
    inertial.append(_origin(frame(link.inertia.centre)))
    SubElement(inertial, "mass", value=numbers([link.inertia.mass]))
    moments = numbers(link.inertia.tensor[np.triu_indices(3)]).split()
    SubElement(inertial, "inertia", dict(zip(("ixx", "ixy", "ixz", "iyy", "iyz", "izz"), moments, strict=True)))
    for shape in link.shapes:
        for role in ("visual", "collision") if shape.collides else ("visual",):
            solid = SubElement(element, role)
            solid.append(_origin(shape.frame))
            SubElement(solid, "geometry").append(_geometry(shape))
    return element


def _geometry(shape: Shape) -> Element:
    width, _, length = shape.size
    sizes: dict[str, dict[str, Iterable[float]]] = {
        "box": {"size": shape.size},
        "sphere": {"radius": [width / 2]},
        "cylinder": {"radius": [width / 2], "length": [length]},
        "capsule": {"radius": [width / 2], "length": [max(length - width, 1e-6)]},
    }
    return Element(shape.kind, {key: numbers(values) for key, values in sizes[shape.kind].items()})


def _origin(matrix: Floats) -> Element:
    # At gimbal lock the angles are not unique, but any choice gives the right rotation.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return Element("origin", xyz=numbers(matrix[:3, 3]), rpy=numbers(rotation_of(matrix).as_euler("xyz")))

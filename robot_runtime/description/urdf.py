"""Reads the links, joints and collision shapes of a URDF."""

import math
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.description.body import MAX_PARTS, Body, Hinge, Link
from robot_runtime.description.geometry import Inertia, Shape, frame
from robot_runtime.storage.files import MEGABYTE, check_readable

MAX_BYTES = 5 * MEGABYTE
MAX_MESH_BYTES = 200 * MEGABYTE
MAX_SIZE = 10.0  # metres; more means that the file is in millimetres


def read_urdf(path: Path) -> Body:
    check_readable(path, MAX_BYTES)
    try:
        return Body.assemble(_parts(ElementTree.parse(path).getroot(), path.parent))
    except (ElementTree.ParseError, LookupError) as error:
        raise BadInput(f"{path} is not valid XML: {error}. Correct that line.") from None
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None


def _parts(robot: Element, folder: Path) -> list[Link]:
    if robot.tag != "robot":
        raise BadInput(f"The top element is <{robot.tag}>. A URDF starts with <robot>.")
    if any("xacro" in element.tag for element in robot.iter()):
        raise BadInput("It holds xacro macros. Expand them first: xacro FILE > robot.urdf")
    links = robot.findall("link")
    if max(len(links), len(robot.findall("link/collision"))) > MAX_PARTS:
        raise BadInput(f"It is over the limit of {MAX_PARTS} links, or as many collision shapes. Simplify it.")
    names = {_text(link, "name") for link in links}
    joints: dict[str, Element] = {}
    for joint in robot.findall("joint"):
        parent, child = (_text(_child(joint, end), "link") for end in ("parent", "child"))
        for missing in {parent, child} - names:
            raise BadInput(f"Joint {joint.get('name')!r} names the link {missing!r}, which is not there. Add it.")
        if joints.setdefault(child, joint) is not joint:
            raise BadInput(f"Link {child!r} is the child of two joints. The links must form a tree.")
    return [_part(link, joints.get(_text(link, "name")), folder) for link in links]


def _part(link: Element, joint: Element | None, folder: Path) -> Link:
    name = _text(link, "name")
    try:
        shapes = tuple(_shape(collision, folder) for collision in link.findall("collision"))
        if joint is None:
            return Link(name, None, np.eye(4), _inertia(link), shapes)
        parent = _text(_child(joint, "parent"), "link")
        return Link(name, parent, _origin(joint), _inertia(link), shapes, _hinge(joint))
    except BadInput as error:
        raise BadInput(f"Link {name!r}: {error}") from None


def _hinge(joint: Element) -> Hinge | None:
    name, kind = _text(joint, "name"), _text(joint, "type")
    if kind == "fixed":
        return None
    if kind not in ("revolute", "continuous") or joint.find("mimic") is not None:
        raise BadInput(f"Joint {name!r} is {kind} or a mimic, but a servo turns one hinge. Make it revolute or fixed.")
    axis = _numbers(joint.find("axis"), "xyz", 3, "1 0 0")
    if not axis.any():
        raise BadInput(f"Joint {name!r} has a zero axis. Give it a direction.")
    lower, upper = -math.inf, math.inf
    if kind == "revolute":
        lower, upper = (_number(_child(joint, "limit"), end) for end in ("lower", "upper"))
    return Hinge(name, axis / np.linalg.norm(axis), (lower, upper))


def _inertia(link: Element) -> Inertia:
    inertial = link.find("inertial")
    if inertial is None:
        return Inertia.total([])
    mass = _number(_child(inertial, "mass"), "value")
    if mass < 0:
        raise BadInput("Its mass is negative. Correct it.")
    moments = _child(inertial, "inertia")
    tensor = [[_number(moments, "i" + "".join(sorted(row + column))) for column in "xyz"] for row in "xyz"]
    return Inertia.from_tensor(mass, np.array(tensor)).moved(_origin(inertial))


def _shape(collision: Element, folder: Path) -> Shape:
    solid, place = _child(_child(collision, "geometry"), "*"), _origin(collision)
    match solid.tag:
        case "box":
            shape = Shape("box", _numbers(solid, "size", 3), place)
        case "sphere":
            shape = Shape("sphere", np.full(3, 2 * _number(solid, "radius")), place)
        case "cylinder":
            width = 2 * _number(solid, "radius")
            shape = Shape("cylinder", np.array([width, width, _number(solid, "length")]), place)
        case "capsule":
            width = 2 * _number(solid, "radius")
            shape = Shape("capsule", np.array([width, width, _number(solid, "length") + width]), place)
        case "mesh":
            shape = _mesh_box(solid, folder).moved(place)
        case _:
            raise BadInput(f"<{solid.tag}> is not a known shape. Use a box, sphere, cylinder, capsule or mesh.")
    if not 0 < shape.size.min() <= shape.size.max() <= MAX_SIZE:
        raise BadInput(f"A {solid.tag} measures {shape.size.round(4).tolist()}. Give sizes in metres, above zero.")
    return shape


def _mesh_box(mesh: Element, folder: Path) -> Shape:
    """The tightest box around a mesh."""
    import trimesh

    name = _text(mesh, "filename")
    # `package://robot/meshes/leg.stl` is found in the package that holds the URDF, under any folder name.
    inside = name.split("/", 3)[-1] if name.startswith("package://") else name.removeprefix("file://")
    candidates = [parent / inside for parent in (folder, *folder.absolute().parents[:2])]
    path = next((candidate for candidate in candidates if candidate.is_file()), candidates[0])
    check_readable(path, MAX_MESH_BYTES)
    try:
        vertices = trimesh.load_mesh(path).vertices * _numbers(mesh, "scale", 3, "1 1 1")
        to_box, size = trimesh.bounds.oriented_bounds(vertices)
    except Exception as error:  # each of trimesh's readers fails in its own way
        raise BadInput(f"Cannot read the mesh {path}: {error}. Export it as STL or OBJ.") from None
    return Shape("box", np.array(size), np.linalg.inv(to_box))


def _origin(element: Element) -> Floats:
    origin = element.find("origin")
    position = _numbers(origin, "xyz", 3, "0 0 0")
    if np.abs(position).max() > MAX_SIZE:
        raise BadInput(f"An origin lies at {position.tolist()}. Give positions in metres.")
    return frame(position, _numbers(origin, "rpy", 3, "0 0 0"))


def _child(element: Element, tag: str) -> Element:
    child = element.find(tag)
    if child is None:
        raise BadInput(f"A <{element.tag}> lacks its {'shape' if tag == '*' else f'<{tag}>'}. Add it.")
    return child


def _text(element: Element, attribute: str) -> str:
    text = element.get(attribute, "").strip()
    if not text:
        raise BadInput(f"A <{element.tag}> lacks its {attribute!r}. Add it.")
    return text


def _numbers(element: Element | None, attribute: str, count: int, default: str = "") -> Floats:
    text = default if element is None else element.get(attribute, default)
    try:
        numbers = np.array(text.split(), float)
    except ValueError:
        numbers = np.array([])
    if len(numbers) != count or not np.isfinite(numbers).all():
        raise BadInput(f'{attribute}="{text}" must be {count} finite number(s), with decimal points.')
    return numbers


def _number(element: Element, attribute: str) -> float:
    return float(_numbers(element, attribute, 1)[0])

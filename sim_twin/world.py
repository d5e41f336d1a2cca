"""A body on the ground, and what damage and the reality gap do to them."""

from dataclasses import dataclass, replace

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.units import Floats
from robot_runtime.description.body import Body, Link
from robot_runtime.description.geometry import Inertia, Shape
from robot_runtime.description.robot import Robot

GRAVITY = 9.81
GAP = 0.2


@dataclass(frozen=True)
class World:
    body: Body
    friction: float = 1.0

    def damaged(self, damage: Damage, joints: list[str]) -> "World":
        """After a damage that changes the body or the ground. `joints` are those it names, hip first."""
        links = list(self.body.links)
        named = [link for link in links if link.hinge and link.hinge.name in joints]
        match damage.kind:
            case "friction":
                return replace(self, friction=damage.value)
            case "payload":
                base = links[0].inertia
                links[0] = replace(links[0], inertia=base.times(1 + damage.value / base.mass))
            case "remove":
                links = _without(links, {link.name for link in named})
            case "shorten":
                parents = {link.parent for link in named}
                for outermost in (link for link in named if link.name not in parents):
                    links = _shortened(links, outermost.name, damage.value)
        return replace(self, body=Body(tuple(links)))


def with_gap(robot: Robot, seed: int | None, size: float = GAP) -> tuple[World, Floats]:
    """The robot's world and its servos' gains. With a seed, they and its masses are off, as a real robot's are."""
    if seed is None:
        return World(robot.body), np.ones(len(robot.servos))
    factors = np.random.default_rng(seed).uniform(1 - size, 1 + size, 2 * len(robot.body.links))
    masses, (friction,), gains = np.split(factors, [len(robot.body.links), len(robot.body.links) + 1])
    links = (replace(link, inertia=link.inertia.times(f)) for link, f in zip(robot.body.links, masses, strict=True))
    return World(Body(tuple(links)), float(friction)), gains


def _without(links: list[Link], gone: set[str]) -> list[Link]:
    for link in links:
        if link.parent in gone:
            gone.add(link.name)
    return [link for link in links if link.name not in gone]


def _shortened(links: list[Link], name: str, share: float) -> list[Link]:
    """Squeeze one link towards its hinge, and bring along whatever it carries."""
    link = next(link for link in links if link.name == name)
    reach = [child.origin[:3, 3] for child in links if child.parent == name]
    reach += [shape.frame[:3, 3] for shape in link.shapes] or [link.inertia.centre]
    farthest = max(reach, key=lambda point: float(point @ point))
    along = farthest / max(float(np.linalg.norm(farthest)), 1e-9)
    squeeze = np.eye(4)
    squeeze[:3, :3] -= (1 - share) * np.outer(along, along)

    def pulled_in(matrix: Floats) -> Floats:
        return np.column_stack([matrix[:, :3], squeeze @ matrix[:, 3]])

    def squeezed(shape: Shape) -> Shape:
        size = shape.size.copy()
        axis = int(np.argmax(np.abs(along @ shape.frame[:3, :3])))
        if shape.kind == "box" or (axis == 2 and shape.kind != "sphere"):
            size[axis] = max(size[axis] * share, size[0] if shape.kind == "capsule" else 0)
        return replace(shape, size=size, frame=pulled_in(shape.frame))

    inertia: Inertia = link.inertia.moved(squeeze).times(share)
    short = replace(link, inertia=inertia, shapes=tuple(map(squeezed, link.shapes)))
    return [
        short if other is link else replace(other, origin=pulled_in(other.origin)) if other.parent == name else other
        for other in links
    ]

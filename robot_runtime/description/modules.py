"""Bodies built from the Revolve kit: a core, bricks and hinges, sized as in van Diggelen et al. (2020)."""

import math
from itertools import combinations
from typing import Self

import numpy as np
from pydantic import model_validator

from firmware_bridge.units import Floats
from robot_runtime.description.body import Body, Hinge, Link, check_size
from robot_runtime.description.geometry import box, frame
from robot_runtime.storage.documents import Angle, Section

CORE_SIDE, BRICK_SIDE, HEIGHT = 0.089, 0.06288625, 0.0603
CORE_MASS, BRICK_MASS, BRACKET_MASS, SERVO_MASS = 0.250, 0.030, 0.011, 0.058
BRACKET, SERVO = (0.04525, 0.053, 0.0165891), (0.0583, 0.0512, 0.020)
# Distances from the parent's face.
TO_AXIS, TO_SERVO, TO_CHILD = 0.0335, 0.0454, 0.07455
HINGE_RANGE = (-1.0, 1.0)
HEADINGS = {"front": 0.0, "left": math.pi / 2, "back": math.pi, "right": -math.pi / 2}


class Module(Section):
    """A hinge or a brick, by name. The next module in the list joins its far face."""

    hinge: str | None = None
    brick: str | None = None
    roll: Angle | None = None
    left: list["Module"] | None = None
    right: list["Module"] | None = None

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.hinge is None) == (self.brick is None):
            raise ValueError("give each module either `hinge: NAME` or `brick: NAME`")
        if self.hinge and (self.left or self.right):
            raise ValueError("only a brick has `left` and `right` faces. Put one after the hinge")
        return self


class Core(Section):
    front: list[Module] | None = None
    left: list[Module] | None = None
    back: list[Module] | None = None
    right: list[Module] | None = None


def modular_body(core: Core) -> Body:
    block = box((CORE_SIDE, CORE_SIDE, HEIGHT))
    parts = [Link("core", None, np.eye(4), block.filled(CORE_MASS), (block,))]
    touching: dict[str, list[str]] = {"core": []}

    def attach(chain: list[Module] | None, parent: str, face: Floats) -> None:
        for module in chain or ():
            check_size(len(parts))
            name = module.hinge or module.brick or ""
            touching[parent].append(name)
            touching[name] = [parent]
            face = face @ frame(rpy=(module.roll or 0, 0, 0))
            if module.hinge:
                parts.extend(_hinge(name, parent, face))
                face = frame((TO_CHILD - TO_AXIS, 0, 0))
            else:
                brick = box((BRICK_SIDE, BRICK_SIDE, HEIGHT))
                centre = face @ frame((BRICK_SIDE / 2, 0, 0))
                parts.append(Link(name, parent, centre, brick.filled(BRICK_MASS), (brick,)))
                attach(module.left, name, _face("left", BRICK_SIDE))
                attach(module.right, name, _face("right", BRICK_SIDE))
                face = _face("front", BRICK_SIDE)
            parent = name

    for side in HEADINGS:
        attach(getattr(core, side), "core", _face(side, CORE_SIDE))
    # Hinges are neighbours when at most two steps apart in the tree of modules.
    hinges = [part.hinge.name for part in parts if part.hinge]
    neighbours = (
        (first, second)
        for first, second in combinations(hinges, 2)
        if {first, *touching[first]} & {second, *touching[second]}
    )
    return Body.assemble(parts, neighbours)


def _face(side: str, width: float) -> Floats:
    return frame(rpy=(0, 0, HEADINGS[side])) @ frame((width / 2, 0, 0))


def _hinge(name: str, parent: str, face: Floats) -> tuple[Link, Link]:
    # The bracket lies within the sweep of its neighbours, so collisions can skip it.
    bracket = box(BRACKET, (BRACKET[0] / 2, 0, 0), collides=False)
    servo = box(SERVO, (TO_SERVO - TO_AXIS, 0, 0))
    hinge = Hinge(name, np.array([0.0, 1.0, 0.0]), HINGE_RANGE)
    return (
        Link(f"{name} bracket", parent, face, bracket.filled(BRACKET_MASS), (bracket,)),
        Link(name, f"{name} bracket", frame((TO_AXIS, 0, 0)), servo.filled(SERVO_MASS), (servo,), hinge),
    )

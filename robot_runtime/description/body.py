"""A robot's body: a tree of rigid links joined by hinges."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.spatial.transform import Rotation

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.description.geometry import Inertia, Shape, frames

MAX_JOINTS = 64
MAX_PARTS = 1000
# Physics engines cannot step a link that weighs nothing: one gram, a few millimetres across.
_SPECK = Inertia(1e-3, np.zeros(3), 1e-8 * np.eye(3))


@dataclass(frozen=True)
class Hinge:
    name: str
    axis: Floats
    range: tuple[float, float]


@dataclass(frozen=True)
class Link:
    """A rigid part. `origin` is its frame in its parent's when the hinge is at zero."""

    name: str
    parent: str | None
    origin: Floats
    inertia: Inertia
    shapes: tuple[Shape, ...] = ()
    hinge: Hinge | None = None


@dataclass(frozen=True)
class Body:
    """The base, then one link per joint, depth first. Joint `i` moves link `i + 1`."""

    links: tuple[Link, ...]
    neighbours: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @classmethod
    def assemble(cls, parts: Sequence[Link], neighbours: Iterable[tuple[str, str]] | None = None) -> "Body":
        """Weld each part that has no hinge to its parent. By default, joints on one link are neighbours."""
        _check_parts(parts)
        links = _weld(parts)
        if neighbours is None:
            neighbours = [
                (first.hinge.name, second.hinge.name)
                for first, second in combinations(links, 2)
                if first.hinge and second.hinge and second.parent in (first.parent, first.name)
            ]
        return cls(tuple(links), tuple(neighbours))

    @cached_property
    def hinges(self) -> tuple[Hinge, ...]:
        return tuple(link.hinge for link in self.links if link.hinge)

    @cached_property
    def parents(self) -> tuple[int, ...]:
        """The index of the link that each joint is mounted on."""
        index = {link.name: number for number, link in enumerate(self.links)}
        return tuple(index[link.parent] for link in self.links if link.parent is not None)

    @property
    def mass(self) -> float:
        return sum(link.inertia.mass for link in self.links)

    def limbs(self) -> list[list[str]]:
        """The joints of each unbranched chain that ends in a leaf link, ordered by the leaf's name."""
        children = Counter(self.parents)
        leaves = [link for link in range(1, len(self.links)) if not children[link]]
        chains = []
        for leaf in sorted(leaves, key=lambda link: _natural(self.links[link].name)):
            chain = [leaf]
            while (parent := self.parents[chain[0] - 1]) and children[parent] == 1:
                chain.insert(0, parent)
            chains.append([self.hinges[link - 1].name for link in chain])
        return chains

    def link_frames(self, angles: Floats) -> Floats:
        """Each link's frame in the base's, shaped (..., links, 4, 4) for angles shaped (..., joints)."""
        result = np.tile(np.eye(4), (*angles.shape[:-1], len(self.links), 1, 1))
        for joint, (hinge, parent) in enumerate(zip(self.hinges, self.parents, strict=True)):
            turn = frames((0, 0, 0), Rotation.from_rotvec(angles[..., joint].reshape(-1, 1) * hinge.axis))
            turn = turn.reshape(*angles.shape[:-1], 4, 4)
            result[..., joint + 1, :, :] = result[..., parent, :, :] @ self.links[joint + 1].origin @ turn
        return result

    def clearance(self, angles: Floats) -> float:
        """How high a level base stands when the lowest point touches the ground."""
        cores = [
            shape.moved(matrix).core()
            for link, matrix in zip(self.links, self.link_frames(angles), strict=True)
            for shape in link.shapes
            if shape.collides
        ]
        return max((radius - float(points[:, 2].min()) for points, radius in cores), default=0.0)


def _natural(name: str) -> list[str]:
    return [piece.zfill(12) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", name)]


def check_size(parts: int, joints: int = 0) -> None:
    if joints > MAX_JOINTS or parts > MAX_PARTS:
        raise BadInput(f"The body is over the limit of {MAX_JOINTS} joints and {MAX_PARTS} parts. Simplify it.")


def _check_parts(parts: Sequence[Link]) -> None:
    joints = [part.hinge.name for part in parts if part.hinge]
    if not joints:
        raise BadInput("The body has no joints. Give it at least one hinge.")
    check_size(len(parts), len(joints))
    for what, names in (("joint", joints), ("part", [part.name for part in parts])):
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise BadInput(f"{count} {what}s are named {name!r}. Give each its own name.")
    roots = [part.name for part in parts if part.parent is None]
    if len(roots) != 1:
        found = ", ".join(roots[:5]) or "none, so the joints form a loop"
        raise BadInput(f"The body needs exactly one part with no parent (found {found}). Join the parts in a tree.")


def _weld(parts: Sequence[Link]) -> list[Link]:
    links: dict[str, Link] = {}
    unplaced = {part.name for part in parts}
    # Each entry: a part, the link that its parent was welded into, and the parent's frame in that link.
    stack: list[tuple[Link, str | None, Floats]] = [(part, None, np.eye(4)) for part in parts if part.parent is None]
    while stack:
        part, owner, place = stack.pop()
        unplaced.remove(part.name)
        place = place @ part.origin
        if owner is None or part.hinge:
            links[part.name] = replace(part, parent=owner, origin=place)
            owner, place = part.name, np.eye(4)
        else:
            links[owner] = replace(
                links[owner],
                inertia=Inertia.total([links[owner].inertia, part.inertia.moved(place)]),
                shapes=(*links[owner].shapes, *(shape.moved(place) for shape in part.shapes)),
            )
        stack += [(child, owner, place) for child in reversed(parts) if child.parent == part.name]
    if unplaced:
        raise BadInput(f"{min(unplaced)!r} does not lead back to the base. Correct its parent, or break the loop.")
    return [replace(link, inertia=_steppable(link.inertia)) for link in links.values()]


def _steppable(inertia: Inertia) -> Inertia:
    """The nearest inertia that a real solid could have."""
    moments, axes = np.linalg.eigh(inertia.spread)
    spread = axes * np.maximum(moments, _SPECK.spread[0, 0]) @ axes.T
    return Inertia(max(inertia.mass, _SPECK.mass), inertia.centre, spread)

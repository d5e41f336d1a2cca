"""Reads a Revolve body file into our list of modules."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from firmware_bridge.errors import BadInput
from robot_runtime.description.modules import Core, Module
from robot_runtime.storage.documents import Section, validate

# Revolve walks towards the core's slot 0, which becomes our front.
CORE_SLOTS = {0: "front", 1: "back", 2: "left", 3: "right"}
ONWARD, RIGHT, LEFT = 1, 2, 3


class _Node(Section):
    id: str
    type: Literal["Core", "CoreComponent", "FixedBrick", "FixedBrickSensor", "ActiveHinge"]
    orientation: float | None = Field(default=None, ge=-360, le=360)
    children: dict[int, "_Node"] | None = None
    slot: int = 0
    params: Any = None


class _RevolveFile(Section):
    body: _Node
    id: Any = None
    brain: Any = None


def read_revolve(document: Mapping[str, Any], path: Path) -> Core:
    root = validate(_RevolveFile, document, path).body
    if not root.type.startswith("Core"):
        raise BadInput(f"{path}: the root module {root.id!r} is a {root.type}. Make it a Core.")
    children = _children(root, tuple(CORE_SLOTS), path)
    return Core(**{CORE_SLOTS[slot]: _chain(child, path) for slot, child in children.items()})


def _children(node: _Node, slots: tuple[int, ...], path: Path) -> dict[int, _Node]:
    children = node.children or {}
    for slot in children.keys() - slots:
        raise BadInput(f"{path}: {node.id!r} has no slot {slot}. Use one of {list(slots)}.")
    return children


def _chain(node: _Node | None, path: Path) -> list[Module] | None:
    if node is None:
        return None
    if node.type.startswith("Core"):
        raise BadInput(f"{path}: {node.id!r} is a second core. Make it a FixedBrick.")
    roll = math.radians(node.orientation) if node.orientation else None
    if node.type == "ActiveHinge":
        children = _children(node, (ONWARD,), path)
        module = Module(hinge=node.id, roll=roll)
    else:
        children = _children(node, (ONWARD, RIGHT, LEFT), path)
        left, right = _chain(children.get(LEFT), path), _chain(children.get(RIGHT), path)
        module = Module(brick=node.id, roll=roll, left=left, right=right)
    return [module, *(_chain(children.get(ONWARD), path) or ())]

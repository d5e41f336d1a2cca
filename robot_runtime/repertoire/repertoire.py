"""A repertoire and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.generators.kinds import AnyGenerator
from robot_runtime.imc.modes import Mode
from robot_runtime.storage.arrays import read_arrays, write_arrays
from robot_runtime.storage.documents import Section

ARRAYS = ("parameters", "descriptors", "performance", "loads", "turns")


class BuildSettings(Section):
    """The settings that decide a build's result, and how far it has come."""

    seed: int
    operator: str
    backend: str
    generation_size: int
    evaluations: int = 0


class Header(Section):
    format: Literal["gaitkeeper-repertoire/1"] = "gaitkeeper-repertoire/1"
    robot: Identity
    generator: AnyGenerator
    descriptor: Literal["contact", "xy"] = "contact"
    imc: Mode = "off"
    trial_seconds: float = Field(gt=0, le=600)
    search: BuildSettings | None = None
    imported_from: str | None = None


@dataclass(frozen=True, repr=False)
class Repertoire:
    """One row, called a cell, per gait. Its figures are those of the intact, simulated robot.

    In a contact map `performance` is speed in m/s. `loads` and `turns` are as in `Measures`, and 0 where unknown.
    """

    header: Header
    parameters: Floats
    descriptors: Floats
    performance: Floats
    loads: Floats
    turns: Floats

    @classmethod
    def load(cls, path: Path | str) -> Self:
        remedy = "Copy it again, or convert a text archive with `repertoire import`."
        header, arrays = read_arrays(Header, Path(path), "repertoire", 1, remedy)
        if arrays.keys() != set(ARRAYS):
            raise BadInput(f"{path} does not hold a repertoire's arrays. {remedy}")
        repertoire = cls(header, *(widen(arrays[name]) for name in ARRAYS))
        if not repertoire._is_consistent():
            raise BadInput(f"{path} holds arrays of unequal length, or numbers out of range. Build it again.")
        return repertoire

    def save(self, path: Path | str, force: bool = False) -> None:
        write_arrays(Path(path), self.header, {name: getattr(self, name).astype(np.float32) for name in ARRAYS}, force)

    def require_fit(self, robot: Robot, what: str = "The repertoire") -> None:
        self.gait(0).require_fit(robot, what)

    def gait(self, cell: int) -> Gait:
        if not 0 <= cell < len(self):
            raise BadInput(f"There is no cell {cell}. This repertoire's cells are 0 to {len(self) - 1}.")
        return self.gait_like(self.parameters[cell], f"Cell {cell} of a repertoire, which {self.promise(cell)}")

    def gait_like(self, parameters: Floats, summary: str | None = None) -> Gait:
        shared = {key: getattr(self.header, key) for key in ("robot", "generator", "imc")}
        return Gait(summary=summary, parameters=parameters.tolist(), **shared)

    def promise(self, cell: int) -> str:
        if self.header.descriptor == "contact":
            return f"promises {self.performance[cell]:.3f} m/s"
        return "ends {:.2f} m forward and {:.2f} m left".format(*self.descriptors[cell])

    def require_kind(self, descriptor: str, job: str) -> None:
        if self.header.descriptor != descriptor:
            raise BadInput(f"{job} needs a repertoire built with --descriptor {descriptor}, and this one was not.")

    @property
    def best_cell(self) -> int:
        return int(np.argmax(self.performance))

    def summary(self) -> dict[str, Any]:
        evaluations = self.header.search.evaluations if self.header.search else None
        return {
            "robot": self.header.robot.name,
            "descriptor": self.header.descriptor,
            "cells": len(self),
            "best": float(self.performance[self.best_cell]),
            "best_cell": self.best_cell,
            "best_descriptor": self.descriptors[self.best_cell].tolist(),
            "qd_score": float(np.maximum(self.performance, 0).sum()),
            "evaluations": evaluations,
            "simulated_seconds": evaluations and evaluations * self.header.trial_seconds,
        }

    def __len__(self) -> int:
        return len(self.performance)

    def __repr__(self) -> str:
        return f"<Repertoire of {len(self)} gaits for {self.header.robot.name}>"

    def _is_consistent(self) -> bool:
        by_contact = self.header.descriptor == "contact"
        shares = (self.parameters, self.descriptors) if by_contact else (self.parameters,)
        return (
            self.performance.ndim == 1
            and len(self) > 0
            and self.parameters.shape[:-1] == self.loads.shape == self.turns.shape == (len(self),)
            and self.descriptors.shape == (len(self), len(self.header.robot.legs) if by_contact else 2)
            and all(((values >= 0) & (values <= 1)).all() for values in shares)
        )


def widen(values: np.ndarray) -> Floats:
    """Numbers as the file keeps them, to six decimals, so that saving and loading changes nothing."""
    wide = values.astype(np.float32, copy=False).astype(float)
    return wide.round(6, out=wide)

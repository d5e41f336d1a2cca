"""A repertoire and its file."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field
from pydantic_core import from_json

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.generators import AnyGenerator
from robot_runtime.storage.documents import Section, validate
from robot_runtime.storage.files import MEGABYTE, atomic_write, check_format, check_readable

MAX_BYTES = 500 * MEGABYTE
ARRAYS = ("parameters", "descriptors", "performance")


class Search(Section):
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
    descriptor: Literal["contact"] = "contact"
    trial_seconds: float = Field(gt=0)
    search: Search | None = None
    imported_from: str | None = None


@dataclass(frozen=True, repr=False)
class Repertoire:
    """One row, called a cell, per gait. `performance` is its speed in m/s on the intact, simulated robot."""

    header: Header
    parameters: Floats
    descriptors: Floats
    performance: Floats

    @classmethod
    def load(cls, path: Path | str) -> Self:
        path = Path(path)
        check_readable(path, MAX_BYTES)
        try:
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            if unpacked > MAX_BYTES:
                raise BadInput(f"{path} unpacks to more than {MAX_BYTES // MEGABYTE} MB. Is it the right file?")
            with np.load(path, allow_pickle=False) as arrays:
                header = from_json(str(arrays["header"]))
                check_format(path, header["format"], "repertoire", 1)
                repertoire = cls(validate(Header, header, path), *(widen(arrays[name]) for name in ARRAYS))
        except BadInput:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, OSError, MemoryError):
            remedy = "Copy it again, or convert a text archive with `repertoire import`."
            raise BadInput(f"{path} is not a repertoire file, or is cut short. {remedy}") from None
        if not repertoire._is_consistent():
            raise BadInput(f"{path} holds arrays of unequal length, or numbers out of range. Build it again.")
        return repertoire

    def save(self, path: Path | str, force: bool = False) -> None:
        arrays: dict[str, Any] = {name: getattr(self, name).astype(np.float32) for name in ARRAYS}
        with atomic_write(Path(path), force) as stream:
            np.savez_compressed(stream, header=self.header.model_dump_json(), **arrays)

    def require_fit(self, robot: Robot, what: str = "The repertoire") -> None:
        self.gait(0).require_fit(robot, what)

    def gait(self, cell: int) -> Gait:
        if not 0 <= cell < len(self):
            raise BadInput(f"There is no cell {cell}. This repertoire's cells are 0 to {len(self) - 1}.")
        return Gait(
            summary=f"Cell {cell} of a repertoire, where it walks at {self.performance[cell]:.3f} m/s",
            robot=self.header.robot,
            generator=self.header.generator,
            parameters=self.parameters[cell].tolist(),
        )

    @property
    def best_cell(self) -> int:
        return int(np.argmax(self.performance))

    def summary(self) -> dict[str, Any]:
        evaluations = self.header.search.evaluations if self.header.search else None
        return {
            "robot": self.header.robot.name,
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
        return (
            self.performance.ndim == 1
            and len(self) > 0
            and self.parameters.ndim == 2
            and len(self.parameters) == len(self)
            and self.descriptors.shape == (len(self), len(self.header.robot.legs))
            and bool(np.isfinite(self.performance).all())
            and all(((values >= 0) & (values <= 1)).all() for values in (self.parameters, self.descriptors))
        )


def widen(values: np.ndarray) -> Floats:
    """Numbers as the file keeps them, to six decimals, so that saving and loading changes nothing."""
    return np.round(values.astype(np.float32).astype(float), 6)

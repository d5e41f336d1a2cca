"""Files of arrays: `.npz` with a JSON header and no pickle."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from pydantic_core import from_json

from firmware_bridge.errors import BadInput
from robot_runtime.storage.documents import SectionT, validate
from robot_runtime.storage.files import MEGABYTE, atomic_write, check_format, check_readable

MAX_BYTES, MAX_NUMBERS = 400 * MEGABYTE, 50_000_000

Arrays = dict[str, np.ndarray]


def read_arrays(schema: type[SectionT], path: Path, kind: str, version: int, remedy: str) -> tuple[SectionT, Arrays]:
    check_readable(path, MAX_BYTES)
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_BYTES:
            raise BadInput(f"{path} unpacks to more than {MAX_BYTES // MEGABYTE} MB. Is it the right file?")
        with np.load(path, allow_pickle=False) as stored:
            header = from_json(str(stored["header"]))
            check_format(path, header["format"], kind, version)
            arrays = {name: stored[name] for name in stored.files if name != "header"}
        if sum(values.size for values in arrays.values()) > MAX_NUMBERS:
            raise BadInput(f"{path} holds more than {MAX_NUMBERS} numbers. Is it the right file?")
        finite = all(np.isfinite(values).all() for values in arrays.values())
    except BadInput:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        OSError,
        MemoryError,
        RuntimeError,
    ):
        raise BadInput(f"{path} is not a {kind} file, or is cut short. {remedy}") from None
    if not finite:
        raise BadInput(f"{path} holds numbers that are not finite. {remedy}")
    return validate(schema, header, path), arrays


def write_arrays(path: Path, header: BaseModel, arrays: Mapping[str, Any], force: bool = False) -> None:
    with atomic_write(path, force) as stream:
        np.savez_compressed(stream, header=header.model_dump_json(exclude_none=True), **arrays)


def shapes(arrays: Mapping[str, np.ndarray]) -> dict[str, tuple[int, ...]]:
    return {name: values.shape for name, values in arrays.items()}

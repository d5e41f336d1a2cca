"""Bounded reads, atomic writes and format versions."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from firmware_bridge.errors import BadInput, RunFailed

MEGABYTE = 1_000_000


def check_readable(path: Path, max_bytes: int) -> None:
    if not path.is_file():
        cause = "is not a regular file" if path.exists() else "does not exist"
        raise BadInput(f"{path} {cause}. Check the path.")
    if not os.access(path, os.R_OK):
        raise BadInput(f"{path} cannot be read. Check its permissions.")
    size = path.stat().st_size
    if size == 0:
        raise BadInput(f"{path} is empty. Check that it was saved or copied whole.")
    if size > max_bytes:
        raise BadInput(f"{path} is over the limit of {max_bytes // MEGABYTE} MB for its kind. Is it the right file?")


def check_writable(path: Path, force: bool) -> None:
    """Refuse an output path before the work starts, rather than after it."""
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is a folder or a device. Give a file name.")
    if path.exists() and not force:
        raise BadInput(f"{path} already exists. Choose another name, or replace it with --force.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise BadInput(f"Cannot write {path}: {folder} is not a writable folder. Choose another place.")


def check_outputs(paths: Iterable[Path | None], force: bool) -> None:
    """`check_writable` for all of a command's outputs, which must also differ from each other."""
    seen = set()
    for path in filter(None, paths):
        check_writable(path, force)
        if path.resolve() in seen:
            raise BadInput(f"{path} is named for two outputs. Give each its own file.")
        seen.add(path.resolve())


@contextmanager
def atomic_write(path: Path, force: bool = False) -> Iterator[BinaryIO]:
    """A stream whose contents appear at `path` whole, or not at all."""
    check_writable(path, force)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise RunFailed(f"Cannot write {path}: {error.strerror}. Free some space or choose another place.") from None
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, force: bool = False) -> None:
    with atomic_write(path, force) as stream:
        stream.write(text.encode())


def check_format(path: Path, found: object, kind: str, version: int) -> None:
    """Accept a `format` value of the form `gaitkeeper-KIND/VERSION`, up to `version`."""
    found_kind, _, number = str(found).removeprefix("gaitkeeper-").partition("/")
    if not (str(found).startswith("gaitkeeper-") and number.isdecimal()):
        raise BadInput(f"{path} is not a {kind} file: it lacks `format: gaitkeeper-{kind}/{version}`.")
    if found_kind != kind:
        raise BadInput(f"{path} is a {found_kind} file, but a {kind} file is needed here.")
    if int(number) > version:
        raise BadInput(
            f"{path} has {kind} format {number}, and this release reads up to {version}. Upgrade Gaitkeeper."
        )

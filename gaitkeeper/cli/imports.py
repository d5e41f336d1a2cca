"""Keeps a library from loading an optional one that the command has no use for."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def as_if_missing(package: str) -> Iterator[None]:
    """Setting its entry in `sys.modules` to None would be shorter, but SciPy takes any entry for the package."""

    class Finder:
        def find_spec(self, name: str, path: object, target: object = None) -> None:
            if name == package:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    sys.meta_path.insert(0, finder := Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)

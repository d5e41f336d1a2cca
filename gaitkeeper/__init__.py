"""Gaitkeeper makes small Dynamixel robots learn to walk, and keeps them walking when they break."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gaitkeeper.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # The API loads on first use, so that the command line starts quickly.
    if (name.startswith("_") and name != "__all__") or find_spec(f"{__name__}.{name}"):
        raise AttributeError(name)
    return getattr(import_module("gaitkeeper.api"), name)


def __dir__() -> list[str]:
    return list(import_module("gaitkeeper.api").__all__)

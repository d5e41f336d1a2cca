"""What a generator may know of a robot. A robot file names a generator, so generators cannot import `Robot`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from firmware_bridge.servos.models import Servo
from firmware_bridge.units import Floats, Indices


class Mirror(NamedTuple):
    """Each joint's opposite number, which is itself on the midline, and the sign of the mirrored motion."""

    partners: Indices
    signs: Floats


class Anatomy(Protocol):
    @property
    def servos(self) -> Sequence[Servo]: ...
    @property
    def legs(self) -> Mapping[str, tuple[int, ...]]: ...
    @property
    def lower(self) -> Floats: ...
    @property
    def upper(self) -> Floats: ...
    @property
    def stand(self) -> Floats: ...
    @property
    def period(self) -> float: ...
    @property
    def cpg_pairs(self) -> Sequence[tuple[int, int]]: ...
    @property
    def mirror(self) -> Mirror | None: ...

"""The options of `connect`, once. The command line takes its defaults from here, so nothing heavy is imported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from firmware_bridge.errors import unknown

if TYPE_CHECKING:
    from firmware_bridge.backend import Backend
    from robot_runtime.control.clock import Clock
    from robot_runtime.control.session import Session
    from robot_runtime.core.tick import Tick
    from robot_runtime.imc.store import Models
    from robot_runtime.pose.source import PoseSource
    from robot_runtime.pose.tape import Measure


@dataclass(frozen=True)
class RigOptions:
    """How to reach a robot and treat it. docs/commands.md explains the options that the command line shares.

    `backend` may be a `Backend` of your own, which is treated as real servos are, and `pose` a `PoseSource`.
    `put_back` is called when a real robot has fallen in a trial, and returns once it is on its feet.
    `measure` returns a tape measure's metres forward, metres left and radians turned.
    `listeners` are called with every tick.
    The IMC's `models` are by default kept under `state`. A real robot has a default one; a simulated one starts afresh.
    """

    backend: "str | Backend | None" = None
    profile: str | Path | None = None
    port: str | None = None
    calibration: str | Path | None = None
    pose: "str | PoseSource | None" = None
    absent: Sequence[str] = ()
    on_fault: str | None = None
    imc: str | None = None
    state: str | Path | None = None
    seed: int = 0
    gap: int | None = None
    worn: bool = False
    realtime: bool = False
    gui: bool = False
    log: str | Path | None = None
    force: bool = False
    put_back: Callable[[], None] | None = None
    between_trials: "Callable[[Session], None] | None" = None
    measure: "Measure | None" = None
    clock: "Clock | None" = None
    models: "Models | None" = None
    listeners: "Sequence[Callable[[Tick], None]]" = ()
    is_attended: bool = False  # `put_back` is to be asked even on the emulator, which needs no help
    is_at_bench: bool = False  # the joints are being checked now, so there is no need to warn of them

    @classmethod
    def of(cls, **options: Any) -> Self:
        names = [field.name for field in fields(cls)]
        for name in options.keys() - names:
            raise unknown("option", name, names)
        return cls(**options)

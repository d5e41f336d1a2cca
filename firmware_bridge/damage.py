"""Damage, written `KIND:TARGET[=VALUE][@SECONDS]`."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from firmware_bridge.errors import BadInput, unknown
from firmware_bridge.servos.models import Servo
from firmware_bridge.units import Flags, parse_angle, parse_number


def _number(low: float, high: float, meaning: str) -> Callable[[str], float]:
    return lambda text: parse_number(text, low, high, meaning)


class Kind(NamedTuple):
    example: str
    parse_value: Callable[[str], float] | None = None
    only_target: str | None = None
    changes_body: bool = False


KINDS = {
    "remove": Kind("remove:leg2", changes_body=True),
    "shorten": Kind("shorten:leg4=0.5", _number(0.05, 1, "the share of length left"), changes_body=True),
    "unpower": Kind("unpower:leg1"),
    "lock": Kind("lock:JOINT=45deg", parse_angle),
    "offset": Kind("offset:all=7deg", parse_angle),
    "slip": Kind("slip:JOINT=20deg", parse_angle),
    "weaken": Kind("weaken:all=0.3", _number(0.01, 1, "the share of torque left")),
    "stiffen": Kind("stiffen:JOINT=0.3", _number(0, 2, "friction, as a share of the stall torque")),
    "wear": Kind("wear:all=0.4", _number(0, 0.9, "the share of torque lost in the gears")),
    "silence": Kind("silence:JOINT"),
    "noise": Kind("noise:all=0.05", parse_angle),
    "payload": Kind("payload:body=0.5", _number(0, 100, "a mass in kg"), "body", changes_body=True),
    "friction": Kind("friction:ground=0.4", _number(0.01, 2, "a friction coefficient"), "ground", True),
}
_SPEC = re.compile(r"(?P<kind>[^:]+):(?P<target>[^=@]+)(?:=(?P<value>[^@]+))?(?:@(?P<at>.+))?")
_parse_time = _number(0, 1e7, "a time in seconds")


@dataclass(frozen=True)
class Damage:
    """One thing that breaks, `at` seconds into a walk."""

    kind: str
    target: str
    value: float = 0.0
    at: float = 0.0

    @classmethod
    def parse(cls, spec: str) -> Self:
        match = _SPEC.fullmatch(spec.strip())
        if not match:
            raise BadInput(
                f"Cannot read the damage {spec!r}. Write KIND:TARGET[=VALUE][@SECONDS], as in remove:leg2@10."
            )
        name, target = match["kind"].strip().lower(), match["target"].strip()
        if name not in KINDS:
            raise unknown("kind of damage", name, KINDS)
        kind = KINDS[name]
        try:
            if (match["value"] is None) != (kind.parse_value is None):
                raise BadInput(f"{name} {'needs a' if kind.parse_value else 'takes no'} value.")
            if kind.only_target not in (None, target):
                raise BadInput(f"The target of {name} is always {kind.only_target!r}.")
            value = kind.parse_value(match["value"]) if kind.parse_value else 0.0
            return cls(name, target, value, _parse_time(match["at"] or "0"))
        except BadInput as error:
            raise BadInput(f"Damage {spec!r}: {error} Example: {kind.example}") from None

    @property
    def changes_body(self) -> bool:
        return KINDS[self.kind].changes_body

    def joints(self, servos: Sequence[Servo]) -> Flags:
        """The joints that the target names."""
        if KINDS[self.kind].only_target:
            return np.zeros(len(servos), bool)
        return select(servos, self.target)

    def __str__(self) -> str:
        parse_value = KINDS[self.kind].parse_value
        value = f"={math.degrees(self.value):g}deg" if parse_value is parse_angle else f"={self.value:g}"
        return f"{self.kind}:{self.target}{value if parse_value else ''}{f'@{self.at:g}' if self.at else ''}"


def select_all(servos: Sequence[Servo], targets: Sequence[str]) -> Flags:
    return np.logical_or.reduce([np.zeros(len(servos), bool), *(select(servos, target) for target in targets)])


def select(servos: Sequence[Servo], target: str) -> Flags:
    """The joints named by a leg, a joint or `all`."""
    chosen = np.array([target in ("all", servo.leg, servo.joint) for servo in servos])
    if not chosen.any():
        legs = sorted({servo.leg for servo in servos if servo.leg})
        raise unknown("leg or joint", target, ["all", *legs, *(servo.joint for servo in servos)])
    return chosen

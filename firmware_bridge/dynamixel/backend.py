"""Real servos behind the back-end interface."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from firmware_bridge.backend import LOST_AFTER_TICKS, Backend, Reading
from firmware_bridge.damage import Damage
from firmware_bridge.dynamixel.group import Group, Registers
from firmware_bridge.dynamixel.joint import Joint, Mounting
from firmware_bridge.dynamixel.port import Port, PortLost
from firmware_bridge.dynamixel.preflight import find_problems, time_bus
from firmware_bridge.dynamixel.software_damage import SoftwareDamage
from firmware_bridge.dynamixel.wire import Wire
from firmware_bridge.errors import RunFailed
from firmware_bridge.servos.faults import Fault
from firmware_bridge.servos.models import Servo
from firmware_bridge.units import Flags, Floats

STATUS = ("position", "speed", "load", "voltage", "temperature")
BUS_SHARE = 0.75  # of a tick
WATCHDOG_TICKS, MIN_WATCHDOG, WATCHDOG_UNIT = 4, 0.5, 0.02
CLOCK_WRAP, CLOCK_TOLERANCE = 32.768, 0.2  # seconds


class DynamixelBackend(Backend):
    """Joints with no entry in `mountings` are absent, and are never addressed."""

    def __init__(
        self, servos: Sequence[Servo], mountings: Mapping[str, Mounting], path: str, baud: int, period: float
    ) -> None:
        self.servos = tuple(servos)
        self._budget = BUS_SHARE * period
        self._watchdog = max(WATCHDOG_TICKS * period, MIN_WATCHDOG)
        self._damage = SoftwareDamage(len(servos))
        self._reads = 0
        self._last_written = time.monotonic()
        self._port = Port(path, baud)
        members = defaultdict(list)
        for index, servo in enumerate(servos):
            if mounting := mountings.get(servo.joint):
                members[mounting.protocol, servo.model.control_table].append(Joint(index, servo, mounting))
        self._groups = {
            Group(Wire(self._port, protocol), table): joints for (protocol, table), joints in members.items()
        }
        try:
            problems = find_problems(self._groups) or time_bus(self._groups, STATUS, self._budget)
            if problems:
                raise RunFailed("The robot is not ready, and nothing has been moved.\n- " + "\n- ".join(problems))
        except BaseException:
            self._port.close()
            raise

    @property
    def unguarded(self) -> list[str]:
        """The joints whose servos have no bus watchdog."""
        return [joint.servo.joint for joint in self._joints() if "watchdog" not in joint.table.registers]

    @property
    def retries(self) -> int:
        """How many times a read has been repeated."""
        return sum(group.retries for group in self._groups)

    def read(self) -> Reading:
        values = np.full((5, len(self.servos)), np.nan)
        powered, faults = np.zeros(len(self.servos), bool), np.zeros(len(self.servos), int)
        deadline = time.monotonic() + self._budget
        self._reads += 1
        for joint in self._joints():
            joint.misses += 1
        with suppress(PortLost):
            self._port.open()
            for number, (group, joints) in enumerate(self._groups.items()):
                share = len(joints) / sum(map(len, list(self._groups.values())[number:]))
                for joint, status in self._read_group(group, joints, (deadline - time.monotonic()) * share):
                    values[:, joint.index] = _in_si_units(joint, status)
        for joint in self._joints():
            # It may come back rebooted, or moved by hand, so it gets no goals until it is powered anew.
            joint.powered &= joint.misses < LOST_AFTER_TICKS
            powered[joint.index], faults[joint.index] = joint.powered, joint.faults
        position, speed, torque, voltage, temperature = values
        return Reading(position, speed, torque, voltage, temperature, powered | self._damage.unpowered, faults)

    def write(self, goals: Floats, seconds: float) -> None:
        goals = self._damage.apply(goals, seconds)
        may_have_tripped = time.monotonic() - self._last_written > 0.8 * self._watchdog
        self._last_written = time.monotonic()
        with suppress(PortLost):
            for group, joints in self._groups.items():
                driven = [joint for joint in joints if joint.powered]
                if may_have_tripped and "watchdog" in group.table.registers:
                    self._arm(group, driven)
                finite = (joint for joint in driven if math.isfinite(goals[joint.index]))
                group.write({joint.id: joint.move(goals[joint.index], seconds) for joint in finite})

    def power(self, share: Floats) -> Flags:
        share = share * self._damage.strength * ~self._damage.unpowered
        unconfirmed = np.zeros(len(self.servos), bool)
        for group, joints in self._groups.items():
            releasing = [joint for joint in joints if not share[joint.index] and (joint.share or not share.any())]
            starting = [
                joint
                for joint in joints
                if share[joint.index]
                and (joint.share != share[joint.index] or not joint.powered)
                and (joint.powered or not joint.faults)
                and joint.misses == 0
            ]
            for joint in releasing:
                joint.share, joint.powered = 0.0, False
            failed = {joint.id for joint in (*releasing, *starting)}
            with suppress(PortLost):
                self._port.open()
                failed = self._release(group, releasing) | self._start(group, starting, share)
            unconfirmed[[joint.index for joint in joints if joint.id in failed]] = True
        return unconfirmed

    def advance(self, seconds: float) -> None:
        """Time passes by itself."""

    def check_damage(self, damage: Damage) -> None:
        super().check_damage(damage)
        self._damage.check(damage)

    def damage(self, damage: Damage) -> None:
        self.check_damage(damage)
        before = np.zeros(len(self.servos))
        for joint in self._joints():
            before[joint.index] = joint.share / self._damage.strength[joint.index]
        self._damage.add(damage, damage.joints(self.servos))
        if before.any():
            self.power(before)

    def close(self) -> None:
        try:
            if any(joint.share for joint in self._joints()):
                self.power(np.zeros(len(self.servos)))
        finally:
            self._port.close()

    def _joints(self) -> Iterator[Joint]:
        return (joint for joints in self._groups.values() for joint in joints)

    def _read_group(self, group: Group, joints: list[Joint], seconds: float) -> Iterator[tuple[Joint, Registers]]:
        deadline = time.monotonic() + seconds
        # Lost servos go last, where they silence nobody, and take turns at being the first of them.
        live = [
            joint.id for joint in sorted(joints, key=lambda joint: joint.misses) if joint.misses <= LOST_AFTER_TICKS
        ]
        lost = [joint.id for joint in joints if joint.misses > LOST_AFTER_TICKS]
        turn = self._reads % max(len(lost), 1)
        lost = lost[turn:] + lost[:turn] if group.reads_together else lost[turn : turn + 1]
        names = [group.table.status_from, *STATUS, *(["torque_limit"] * group.table.goal_enables_torque)]
        answers = group.read(live, names, seconds, lost)
        for joint in joints:
            if status := answers.get(joint.id):
                joint.misses = 0
                self._update_state(group, joint, status, deadline - time.monotonic())
                yield joint, status

    def _update_state(self, group: Group, joint: Joint, status: Registers, seconds: float) -> None:
        """Notice faults and reboots, with a further exchange only when something has changed."""
        faults = joint.faults
        if group.wire.protocol == 1 or bool(status.error) != bool(faults):
            found = group.faults(joint.id, status.error, seconds)
            faults = faults if found is None else found
        if "torque_enable" in status.values:
            # These servos shut down by zeroing their torque limit, and a reboot resets it to full.
            joint.powered &= bool(status["torque_enable"]) and status["torque_limit"] == joint.torque_limit
            if status["torque_limit"] == 0:
                faults = (faults | joint.faults) or Fault.SHUTDOWN
        else:
            # The servo's clock jumps when it reboots.
            offset = status["realtime_tick"] / 1000 - time.monotonic()
            jumped = abs(math.remainder(offset - (joint.clock_offset or offset), CLOCK_WRAP)) > CLOCK_TOLERANCE
            if joint.powered and (jumped or faults):
                torque = group.read([joint.id], ["torque_enable"], seconds).get(joint.id)
                joint.powered = bool(torque and torque["torque_enable"])
            joint.clock_offset = offset
        joint.faults = faults

    def _release(self, group: Group, joints: list[Joint]) -> set[int]:
        return group.write_surely({joint.id: {"torque_enable": 0} for joint in joints})

    def _start(self, group: Group, joints: list[Joint], share: Floats) -> set[int]:
        """Torque comes on only for a servo that is seen to hold its present position as its goal."""
        if not joints:
            return set()
        fresh = [joint for joint in joints if not joint.powered]
        found = group.read([joint.id for joint in joints], ["position", "max_torque"])
        group.write({joint.id: {"watchdog": 0} for joint in fresh})  # a tripped one refuses goals
        settings = {}
        for joint in filter(lambda joint: joint.id in found, joints):
            if not joint.powered:
                joint.start_from(found[joint.id]["position"])
            joint.share = float(share[joint.index])
            joint.torque_limit = min(
                max(1, round(joint.share * joint.table.full_torque)), found[joint.id]["max_torque"]
            )
            gain = max(1, round(joint.model.p_gain * self._damage.strength[joint.index]))
            hold = joint.move(joint.goal, 1.0)
            settings[joint.id] = {"p_gain": gain, "torque_limit": joint.torque_limit, "profile_acceleration": 0, **hold}
        ready = settings.keys() - group.write_surely(settings)
        started = ready - group.write_surely({servo: {"torque_enable": 1} for servo in sorted(ready)})
        for joint in joints:
            joint.powered = joint.id in started
        if "watchdog" in group.table.registers:
            self._arm(group, [joint for joint in fresh if joint.powered])
        return {joint.id for joint in joints} - started

    def _arm(self, group: Group, joints: list[Joint]) -> None:
        group.write({joint.id: {"watchdog": 0} for joint in joints})
        unarmed = group.write_surely(
            {joint.id: {"watchdog": round(self._watchdog / WATCHDOG_UNIT)} for joint in joints}
        )
        for joint in joints:
            joint.powered &= joint.id not in unarmed


def _in_si_units(joint: Joint, status: Registers) -> tuple[float, ...]:
    sign = joint.mounting.direction
    return (
        joint.angle(status["position"]),
        sign * status["speed"] * joint.table.speed_unit,
        sign * status["load"] / joint.model.load_at_stall * joint.model.stall_torque,
        status["voltage"] / 10,
        status["temperature"],
    )

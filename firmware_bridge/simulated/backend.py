"""A back end made of simulated servos on any mechanism."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from firmware_bridge.backend import Backend, Reading
from firmware_bridge.damage import Damage
from firmware_bridge.servos.models import Servo
from firmware_bridge.servos.motors import Motors, delayed, ramps, setpoints
from firmware_bridge.simulated.mechanism import Mechanism
from firmware_bridge.simulated.wear import Wear
from firmware_bridge.units import Flags, Floats

LOAD_NOISE = 0.02  # standard deviation, as a share of the stall torque
ROOM_TEMPERATURE = 25.0
SPEED_UNIT = 0.024  # rad/s, one count of an X-series speed register


class SimulatedBackend(Backend):
    """Reports only what servos could: quantised positions and speeds, and noisy loads. They never warm up."""

    def __init__(
        self,
        servos: Sequence[Servo],
        mechanism: Mechanism,
        seed: int = 0,
        gains: Floats | float = 1.0,
        wear: Wear | None = None,
    ) -> None:
        self.servos = tuple(servos)
        self._mechanism, self._wear = mechanism, wear
        self._rng = np.random.default_rng(seed)
        count = len(servos)
        self._nominal = Motors.of([servo.model for servo in servos]).scaled(np.ones(count), gains)
        self._nominal = wear.applied_to(self._nominal) if wear else self._nominal
        self._tick_angle = np.array([servo.model.tick_angle for servo in servos])
        self._voltage = np.array([servo.model.voltage for servo in servos])
        self._share, self._gains = np.zeros(count), np.ones(count)
        self._strength = np.ones(count)
        self._offset, self._slip, self._noise, self._drag, self._gear_loss = np.zeros((5, count))
        self._jams = np.full(count, np.nan)
        self._dead, self._silent = np.zeros((2, count), bool)
        self._unstepped = 0.0
        self._lag = self._nominal.delay / mechanism.step_seconds
        self._on_its_way: Floats | None = None
        self._start = self._goal = self._encoders()[0]
        self._duration, self._elapsed = 1.0, 0.0
        self._refit()

    def read(self) -> Reading:
        angle, speed = self._encoders()
        # A servo infers load from its own drive, so it cannot see that its motor has weakened.
        torque = self._as_believed.torque(self._setpoints(self._elapsed) - angle, speed) * self._driving
        torque += self._rng.normal(0, LOAD_NOISE, torque.shape) * self._nominal.torque_limit * self._driving
        if self._wear:
            angle = angle - speed * self._wear.sensor_delay + self._rng.normal(0, self._wear.angle_noise, angle.shape)
        silence = np.where(self._silent | ~self._mechanism.attached, np.nan, 0.0)
        return Reading(
            position=np.round(angle / self._tick_angle) * self._tick_angle + silence,
            velocity=np.round(speed / SPEED_UNIT) * SPEED_UNIT + silence,
            torque=torque + silence,
            voltage=self._voltage + silence,
            temperature=ROOM_TEMPERATURE + silence,
            powered=self._share > 0,
            faults=np.zeros(len(self.servos), int),
        )

    def write(self, goals: Floats, seconds: float) -> None:
        self._start, self._goal = self._setpoints(self._elapsed), self._as_heard(goals)
        self._duration, self._elapsed = max(seconds, 1e-9), 0.0

    def setpoints_ahead(self, goals: Floats, period: float, delay: float = 0.0) -> Floats:
        """What `write` and `advance` would give the mechanism at each step, for goals with a leading axis of ticks.

        The first goals are where the servos start. They act later by `delay` seconds, on top of their own.
        """
        heard = np.concatenate([goals[:1] + self._offset, self._as_heard(goals[1:])])
        rows = ramps(np.where(self._silent, goals[:1], heard), round(period / self._mechanism.step_seconds))
        return delayed(rows, self._lag + delay / self._mechanism.step_seconds) + self._slip

    def as_encoded(self, angles: Floats) -> Floats:
        """What the encoders make of true angles, but for their resolution."""
        return np.where(self._silent | ~self._mechanism.attached, np.nan, angles - self._slip)

    def power(self, share: Floats) -> Flags:
        unconfirmed = self._silent & (share != self._share)
        share = np.where(self._silent, self._share, share)
        coming_on = (share > 0) & (self._share == 0)
        angle = self._encoders()[0]
        self._start = np.where(coming_on, angle, self._start)
        self._goal = np.where(coming_on, angle, self._goal)
        self._share = share
        self._on_its_way = None if coming_on.any() else self._on_its_way
        self._refit()
        return unconfirmed

    @property
    def angles(self) -> Floats:
        """The joints' true angles, for whoever handles the robot."""
        return self._mechanism.joint_state()[0].copy()

    def place(self, angles: Floats) -> None:
        self._mechanism.place(angles)
        self._on_its_way = None

    def restart(self, angles: Floats, seed: Sequence[int]) -> None:
        """Place the robot, holding that pose, with nothing left of earlier walks but its damage."""
        self.place(angles)
        self.reseed(seed)
        self._start = self._goal = self._encoders()[0]

    def reseed(self, seed: Sequence[int]) -> None:
        self._rng = np.random.default_rng(seed)

    def set_gains(self, gains: Floats) -> None:
        """Each servo's P gain, as a multiple of the one in its table."""
        self._gains = gains
        self._refit()

    def advance(self, seconds: float) -> None:
        step = self._mechanism.step_seconds
        count = int((self._unstepped + seconds) / step + 1e-6)
        self._unstepped += seconds - count * step
        if count:
            times = self._elapsed + step * np.arange(count).reshape(-1, *[1] * self._goal.ndim)
            self._step(self._setpoints(times))
            self._elapsed += count * step

    def damage(self, damage: Damage) -> None:
        self.check_damage(damage)
        joints = damage.joints(self.servos)
        match damage.kind:
            case "unpower":
                self._dead |= joints
            case "lock":
                self._jams[joints] = damage.value
            case "offset":
                self._offset[joints] += damage.value
            case "slip":
                self._slip[joints] += damage.value
            case "weaken":
                self._strength[joints] *= damage.value
            case "stiffen":
                self._drag[joints] += damage.value
            case "wear":
                self._gear_loss[joints] += damage.value
            case "silence":
                self._silent |= joints
            case "noise":
                self._noise[joints] = abs(damage.value)
            case _:
                self._mechanism.reshape(damage, joints)
        self._refit()

    def close(self) -> None:
        self._mechanism.close()

    def _step(self, rows: Floats) -> None:
        """A fitted servo acts on its setpoints a little late."""
        if self._lag.any():
            history = rows if self._on_its_way is None else np.concatenate([self._on_its_way, rows])
            rows, self._on_its_way = delayed(history, self._lag)[-len(rows) :], history[-1 - int(self._lag.max()) :]
        self._mechanism.step(rows + self._slip)

    def _as_heard(self, goals: Floats) -> Floats:
        noise = self._rng.normal(0, 1, goals.shape) * self._noise if self._noise.any() else 0
        return np.where(self._silent, self._goal, goals + self._offset + noise)

    def _encoders(self) -> tuple[Floats, Floats]:
        angle, speed = self._mechanism.joint_state()
        return angle - self._slip, speed

    def _setpoints(self, elapsed: Floats | float) -> Floats:
        return setpoints(self._start, self._goal, np.asarray(elapsed) / self._duration)

    def _refit(self) -> None:
        share = np.where(self._dead, 0.0, self._share)
        self._driving = share > 0
        self._as_believed = self._nominal.scaled(np.ones(len(share)), self._gains).powered(share)
        motors = self._as_believed.scaled(self._strength)
        friction = motors.friction + self._drag * self._nominal.torque_limit
        load_friction = motors.load_friction + self._gear_loss * self._driving
        self._mechanism.fit(replace(motors, friction=friction, load_friction=load_friction), self._jams + self._slip)

"""Finds the parameters under which the servo model, given only a run's goals, moves as the run did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from calibration.identification.runs import Run
from firmware_bridge.servos.models import ServoFit
from firmware_bridge.servos.motors import Motors, delayed
from firmware_bridge.units import Floats

STEP = 0.004
NAMES = tuple(ServoFit.model_fields)
STARTS, ITERATIONS, MAX_SAMPLES = 10, 16, 200
# What a parameter that doubles costs, as the root of a mean error in rad. It settles those that the runs do not show.
PULL, MEASURED_PULL = 0.01, 0.3
SMALL_ERROR = 0.005  # rad; larger errors count by their size, not their square
LOWEST, HIGHEST = 0.2, 6.0  # times the first guess. Delay and friction may vanish
TILT = 0.02  # rad, a typical error in where a pendulum hangs


@dataclass(frozen=True)
class Fitted:
    """`tilt` belongs to the bench, not to the servo."""

    fit: ServoFit
    tilt: float = 0.0

    def simulate(self, runs: Sequence[Run]) -> list[Floats]:
        return [positions[0] for positions in _simulate(runs, np.array([[*dict(self.fit).values(), self.tilt]]))]


def mean_error(runs: Sequence[Run], simulated: Sequence[Floats]) -> float:
    return float(
        np.mean([np.abs(run.positions - positions).mean() for run, positions in zip(runs, simulated, strict=True)])
    )


def fit_servo(runs: Sequence[Run], seed: int = 0, on_start: Callable[[], None] | None = None) -> Fitted:
    """Least squares from several starts, since friction that sticks makes the error rough."""
    rng, (guess, pulls) = np.random.default_rng(seed), _first_guess(runs)
    picks = [np.unique(np.linspace(0, len(run.times) - 1, MAX_SAMPLES).astype(int)) for run in runs]

    def residuals(factors: Floats) -> Floats:
        simulated = zip(_simulate(runs, factors * guess), runs, picks, strict=True)
        errors = np.hstack([(positions - run.positions)[:, rows] for positions, run, rows in simulated])
        return np.hstack([errors / np.sqrt((np.abs(errors) + SMALL_ERROR) * errors.shape[1]), pulls * (factors - 1)])

    def jacobian(factors: Floats) -> Floats:
        values = residuals(factors + nudge * np.eye(len(guess) + 1, len(guess)))
        return (values[:-1] - values[-1]).T / nudge

    lowest = np.array([*(0 if "friction" in name or name == "delay" else LOWEST for name in NAMES), -HIGHEST])
    best, least = np.ones(len(guess)), np.inf
    for start in range(STARTS):
        nudge, jitter = rng.choice([0.003, 0.01, 0.03]), np.exp(rng.normal(0, 0.15 * (start > 0), len(guess)))
        first = np.clip(best * jitter, lowest + 1e-3, HIGHEST - 1e-3)
        found = least_squares(
            lambda x: residuals(x[None])[0], first, jacobian, (lowest, HIGHEST), ftol=1e-3, max_nfev=ITERATIONS
        )
        best, least = (found.x, found.cost) if found.cost < least else (best, least)
        if on_start:
            on_start()
    *values, tilt = (float(f"{value:.5g}") for value in best * guess)
    return Fitted(ServoFit(**dict(zip(NAMES, values, strict=True))), tilt)


def _first_guess(runs: Sequence[Run]) -> tuple[Floats, Floats]:
    """The data sheet at the runs' voltage, with a gearbox's usual losses. A sheet's torque is net of those."""
    model = runs[0].model
    supply = float(np.mean([run.volts or model.voltage for run in runs])) / model.voltage
    stall, logged = 1.2 * supply * model.stall_torque, [run.duty_per_radian for run in runs if run.duty_per_radian]
    guess = dict(model.data_sheet) | {
        "stall_torque": stall,
        "no_load_speed": supply * model.no_load_speed,
        "duty_per_radian": np.median(logged) if logged else model.duty_per_radian,
        "delay": 0.015,
        "peak_torque": 0.85 * stall,
        "friction": 0.02 * stall,
        "load_friction": 0.2,
        "square_friction": 0.1 / stall,
    }
    pulls = [MEASURED_PULL if name == "duty_per_radian" and logged else PULL for name in NAMES]
    return np.array([*guess.values(), TILT]), np.array([*pulls, PULL])


def _simulate(runs: Sequence[Run], candidates: Floats) -> list[Floats]:
    """For each run, its positions shaped (candidates, samples). A candidate is a `ServoFit`'s values, then the tilt."""
    times = np.arange(0, max(run.times[-1] for run in runs) + 2 * STEP, STEP)
    inertia, weight, hang, gain, cap = np.array(
        [(run.inertia, run.weight, run.hang, run.gain, run.cap) for run in runs]
    ).T
    *columns, tilt = candidates.T[:, :, None] + 0 * gain
    healthy = Motors.from_fits(dict(zip(NAMES, columns, strict=True))).scaled(np.ones(len(runs)), gain)
    goals = np.column_stack([np.interp(times, run.times, run.goals) for run in runs])
    goals = delayed(goals[:, None] + 0 * tilt, healthy.delay / STEP)
    powered = np.column_stack([np.interp(times, run.times, run.powered) > 0.5 for run in runs])
    switches = {0, *(1 + np.flatnonzero(np.diff(powered, axis=0).any(axis=1))).tolist()}
    angles, speeds, hang = np.empty(goals.shape), 0 * tilt, hang + tilt
    angle = speeds + [run.positions[0] for run in runs]
    for step, goal in enumerate(goals):
        if step in switches:
            motors = healthy.powered(cap * powered[step])
            total = inertia + motors.stepped_inertia(STEP)
        angles[step] = angle
        speeds = motors.next_speed(goal - angle, speeds, STEP, -weight * np.sin(angle + hang), total)
        angle = angle + STEP * speeds
    return [
        np.array([np.interp(run.times, times, column) for column in angles[:, :, number].T])
        for number, run in enumerate(runs)
    ]

"""The daemon: one thread that owns the robot, ticks for ever, and hears commands between ticks."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from firmware_bridge.errors import BadInput, GaitkeeperError, RunFailed
from robot_runtime.control.clock import Clock, Interruption, WallClock
from robot_runtime.control.rig import Rig
from robot_runtime.control.session import Session
from robot_runtime.core.events import DAMAGE, Event
from robot_runtime.core.tick import Tick
from robot_runtime.daemon import commands
from robot_runtime.daemon.bounds import Bounds
from robot_runtime.daemon.jobs import Jobs
from robot_runtime.daemon.states import MOVING, State
from robot_runtime.driving.drive import may_recover_unasked
from robot_runtime.imc.store import Models
from robot_runtime.pose.tape import Measure
from robot_runtime.recovery.methods import check_method
from robot_runtime.recovery.procedure import MAX_TRIALS

RECONNECT_SECONDS, SAVE_SECONDS = 1.0, 30.0
CALM = 0.5  # the detector's level under which the IMC's models are surely a healthy robot's, and may be saved


@dataclass(frozen=True)
class Hooks:
    """The options with which the daemon's rig is to be opened."""

    clock: Clock
    absent: Sequence[str]
    models: Models
    measure: Measure
    put_back: Callable[[], None]
    between_trials: Callable[[Session], None]
    listeners: Sequence[Callable[[Tick], None]]


@dataclass(frozen=True)
class Change:
    """The daemon entered a state."""

    kind: State
    message: str


class Link(Protocol):
    """The way to the outside. Neither call may wait on whoever is there."""

    def receive(self, seconds: float, obey: Callable[[commands.Command], None]) -> None:
        """Wait that long at most for a command. A `GaitkeeperError` from `obey` goes back as a refusal."""

    def publish(self, daemon: "Daemon") -> None: ...


class Daemon(WallClock):
    """It is its loop's clock, so that the wait for a tick is also the wait for a command."""

    def __init__(
        self,
        jobs: Jobs,
        open_rig: Callable[[Hooks], Rig],
        link: Link,
        bounds: Bounds,
    ) -> None:
        self.jobs, self.bounds, self._open_rig, self._link = jobs, bounds, open_rig, link
        self.state, self.reason = State.IDLE, "Ready."
        self.rig: Rig | None = None
        self.tick: Tick | None = None
        self.ticks = self.missed_ticks = 0
        self.events: deque[tuple[float, Event | Change]] = deque(maxlen=30)
        self.troubled: set[str] = set()
        self.awaiting: str | None = None
        self._job: Callable[[Rig], None] | None = None
        self._interrupted = self._pause = self._renew = self._is_on_its_way = False
        self._measured, self._saved_at = (0.0, 0.0, 0.0), time.monotonic()

    def run(self) -> None:
        """Until a signal. The robot then comes to rest."""
        try:
            while True:
                with suppress(Interruption):
                    self._act()
        finally:
            self.state = self.state if self.state == State.ESTOP else State.IDLE
            with suppress(Interruption):
                self._disconnect()

    def sleep_until(self, deadline: float) -> None:
        while True:
            self._link.receive(max(0.0, deadline - self.now()), self._obey)
            if self._interrupted:
                self._interrupted = False
                raise Interruption
            if self.now() >= deadline:
                return

    def connect(self) -> None:
        """A robot that cannot be reached is a fault, which ends by itself when it can."""
        memory = self.jobs.memory
        put_back = partial(self._await, "resume", "The robot has fallen. Put it on its feet, then resume.")
        models = Models(self.jobs.robot, memory.models_folder)
        hooks = Hooks(self, memory.saved.absent, models, self._read_tape, put_back, self._between_trials, [self._note])
        try:
            rig = self._open_rig(hooks)
        except RunFailed as error:
            self._fail(str(error))
            return
        self.rig = rig
        rig.release()  # after a crash the servos may still be holding
        for gait in self.jobs.gaits.values():
            rig.imc_for(gait)  # loaded now, so that no tick waits for it
        if self.state == State.FAULT:
            self._enter(State.IDLE, "The robot is connected.")

    def _act(self) -> None:
        rig, job = self.rig, self._job
        if rig is None:
            self._link.publish(self)
            self.sleep_until(self.now() + RECONNECT_SECONDS * (not self._renew))
            self._renew = False
            try:
                self.connect()
            except BadInput as error:  # a file that was good at the start has changed
                self._fail(str(error))
        elif self.state == State.ESTOP and rig.loop.powered and not rig.loop.halt:
            rig.loop.tick(rig.loop.limits.goals, "hold")
        elif job:
            self._job = None
            self._work(rig, job)
        elif self.state in MOVING:
            self._enter(State.IDLE, "Stopped.")
        elif rig.loop.powered:
            rig.rest()
            self._save_models(rig)
        elif self._renew or rig.loop.health.halt:
            self._disconnect()
            if not self._renew:
                self._fail("No servo answers. Check the adapter and the power.")
        else:
            rig.executor.close()
            rig.loop.watch("idle")

    def _work(self, rig: Rig, job: Callable[[Rig], None]) -> None:
        try:
            job(rig)
        except GaitkeeperError as error:
            self._fail(str(error))
        finally:
            self.awaiting, self._pause, self._is_on_its_way, self.jobs.progress = None, False, False, ""

    def _walk(self, rig: Rig, seconds: float, hold: bool) -> None:
        def on_damage(event: Event) -> None:
            self._is_on_its_way = True
            self._enter(State.RECOVERING, f"Recovering on its way, because {event.message}.")

        def on_recovered(outcome: str) -> None:
            self._is_on_its_way = False
            self._enter(State.WALKING, outcome)

        started = self.now()
        if (event := self.jobs.walk(rig, seconds, hold, on_damage, on_recovered)) is None:
            unfinished = " Its recovery is unfinished." * self._is_on_its_way
            return self._enter(State.IDLE, f"The walk has lasted its {seconds:.0f} s.{unfinished}")
        self._fail(f"Stopped, because {event.message}.")
        if event.kind in DAMAGE and not self._is_on_its_way:
            self.jobs.note_damage(rig)
            if self.jobs.problem and may_recover_unasked(rig):
                self._enter(State.RECOVERING, f"Recovering, because {event.message}.")
                self._job = partial(self._recover, walk_on=seconds - (self.now() - started), hold=hold)
        return None

    def _recover(
        self, rig: Rig, method: str = "default", max_trials: int = MAX_TRIALS, walk_on: float = 0, hold: bool = True
    ) -> None:
        outcome = self.jobs.recover(rig, method, max_trials, is_confined=self.bounds.arena is not None)
        self._enter(State.WALKING if walk_on > 1 else State.IDLE, outcome)
        if walk_on > 1:
            self._job = partial(self._walk, seconds=walk_on, hold=hold)

    def _learn(self, rig: Rig, trials: int, seconds: float | None) -> None:
        self._enter(State.IDLE, self.jobs.learn(rig, trials, seconds))

    def _obey(self, command: commands.Command) -> None:
        if why_not := command.refusal(self.state):
            raise RunFailed(why_not)
        match command:
            case commands.Start():
                self._start(command)
            case commands.Recover():
                self._start_recovery(command)
            case commands.Learn(trials=trials, seconds=seconds):
                self._ready(command.lease, "Learning")
                self._begin(State.LEARNING, partial(self._learn, trials=trials, seconds=seconds))
            case commands.Stop():
                self._stop("it was told to")
            case commands.Estop():
                self._emergency_stop()
            case commands.Reset():
                self._enter(*((State.IDLE, "Ready.") if self.rig else (State.FAULT, "The robot is not connected.")))
            case commands.Repaired():
                self.jobs.mark_repaired()
                self.troubled, self._renew = set(), True
                self._enter(State.IDLE, "Repaired: back to the healthy gait and models.")
            case commands.Gait(name=name):
                self.jobs.choose_gait(name)
            case commands.Damage(spec=spec):
                self._damage(spec)
            case commands.Pause():
                if self._is_on_its_way:
                    raise RunFailed("It is recovering on its way, with no trials to pause between. Stop it instead.")
                self._pause = True
            case commands.Resume():
                self._pause, self.awaiting = False, None if self.awaiting == "resume" else self.awaiting
            case commands.Measure():
                if self.awaiting != "measure":
                    raise RunFailed("No walk is waiting to be measured.")
                self._measured, self.awaiting = (command.forward, command.left, command.turn), None
            case commands.Heartbeat(lease=lease):
                return self.bounds.hear(lease)
        return self._link.publish(self)

    def _start(self, command: commands.Start) -> None:
        seconds = command.seconds or self.bounds.max_seconds
        if seconds > self.bounds.max_seconds:
            raise BadInput(f"A walk may last {self.bounds.max_seconds:g} s. For more, give the daemon --max-walk.")
        if command.gait:
            self.jobs.choose_gait(command.gait)
        rig = self._ready(command.lease)
        if rig.loop.health.fallen and rig.handling.put_back and not rig.handling.real:
            rig.handling.put_back()
        self._begin(State.WALKING, partial(self._walk, seconds=seconds, hold=command.hold))

    def _start_recovery(self, command: commands.Recover) -> None:
        check_method(command.method)
        if self.jobs.problem is None:
            raise BadInput("There is no repertoire to recover with. Start the daemon with --repertoire.")
        if self.state != State.RECOVERING:
            self._ready(command.lease, "Recovery")
            self._begin(State.RECOVERING, partial(self._recover, method=command.method, max_trials=command.max_trials))

    def _stop(self, why: str) -> None:
        if self.state in MOVING:
            self._interrupt(State.IDLE, f"Stopped, because {why}.")

    def _emergency_stop(self) -> None:
        if self.rig and self.rig.robot.settings.estop == "release":
            self.rig.release()
        if self.state != State.ESTOP:
            self._interrupt(State.ESTOP, "Emergency stop. It holds until a reset.")

    def _damage(self, spec: str) -> None:
        if "@" in spec:
            raise BadInput("The daemon applies damage at once. Leave out the @ and the time.")
        if self.rig is None:
            raise RunFailed(f"The robot is not connected. {self.reason}")
        self.rig.damage(spec)

    def _ready(self, lease: str | None, measured_job: str | None = None) -> Rig:
        if self.rig is None or self._renew:
            raise RunFailed(f"The robot is not connected yet. {self.reason}")
        if measured_job:
            self.rig.require_pose(measured_job)
        if halt := self.rig.loop.halt:
            raise RunFailed(f"The robot cannot move: {halt.message}.")
        if self.state not in MOVING:
            self.bounds.begin(lease)
            if breach := self.bounds.breach(self.tick.observation.pose if self.tick else None):
                raise RunFailed(f"The robot cannot move: {breach}. Put it back inside.")
        return self.rig

    def _begin(self, state: State, job: Callable[[Rig], None]) -> None:
        self._interrupt(state, f"{state.capitalize()}.")
        self._job = job

    def _interrupt(self, state: State, reason: str) -> None:
        self._enter(state, reason)
        self._job, self._interrupted = None, True

    def _enter(self, state: State, reason: str) -> None:
        if (state, reason) != (self.state, self.reason):
            self.events.append((time.time(), Change(state, reason)))
        self.state, self.reason = state, reason

    def _fail(self, reason: str) -> None:
        if self.state != State.ESTOP:
            self._enter(State.FAULT, reason)

    def _between_trials(self, _: Session) -> None:
        if self._pause:
            self._await("resume", "Paused. Put the robot back, then resume.")

    def _read_tape(self) -> tuple[float, float, float]:
        self._await("measure", "Measure how far the robot went.")
        return self._measured

    def _await(self, command: str, request: str) -> None:
        """Lie limp until a person has done something."""
        assert self.rig
        self.rig.rest()
        self.awaiting, before = command, self.reason
        self._enter(self.state, request)
        while self.awaiting:
            self.rig.hold()
        self.reason = before

    def _note(self, tick: Tick) -> None:
        assert self.rig
        self.tick, self.ticks, self.missed_ticks = tick, self.ticks + 1, self.missed_ticks + tick.missed
        for event in tick.observation.events:
            self.events.append((time.time(), event))
            named = {servo.joint for servo in self.rig.robot.servos if event.leg and servo.leg == event.leg}
            named |= {event.joint} if event.joint else set()
            self.troubled = self.troubled | named if event.fault else self.troubled - named
        health, saved = self.rig.loop.health, self.jobs.memory.saved
        if tick.observation.events and not health.halt:
            absent = [self.rig.robot.joints[joint] for joint in np.flatnonzero(health.missing)]
            if absent != saved.absent and tick.observation.reading.answered.any():
                self.jobs.memory.change(absent=absent)
        if (
            self.state == State.WALKING
            and self.rig.loop.detector.level < CALM
            and self.now() - self._saved_at > SAVE_SECONDS
        ):
            self._save_models(self.rig)
        if self.state in MOVING and not self.awaiting and (breach := self.bounds.breach(tick.observation.pose)):
            self._stop(breach)
        self._link.publish(self)

    def _save_models(self, rig: Rig) -> None:
        self._saved_at = self.now()
        self.jobs.memory.later(f"models {rig.models.folder}", rig.models.saver())

    def _disconnect(self) -> None:
        if self.rig:
            try:
                self.rig.close()
            finally:
                self.rig, self.tick = None, None

"""A robot ready to move, and the walks that every job is made of."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.control.records import Event, Tick
from robot_runtime.control.stance import Stance
from robot_runtime.control.walk import Walk
from robot_runtime.gaits.gait import Gait
from robot_runtime.imc.controller import Controller
from robot_runtime.pose.tape import TapeMeasure

MAX_WALK_SECONDS = 86_400
FADE_SECONDS = 1.0


class Rig(Stance):
    """Use it in a `with` block: leaving the block, in any way, brings the robot to rest and releases it."""

    def walk(self, gait: Gait, seconds: float, damage: Iterable[Damage | str] = (), record: bool = True) -> Walk:
        """Stand, then walk on from where the robot is. Each damage strikes at its own time.

        Without `record`, the result holds only the last tick, so a walk of any length needs no more memory.
        """

        def stops(event: Event) -> bool:
            return (event.fault and self.handling.stop_on_fault) or (event.kind == "fall" and self.handling.real)

        self.loop.detector.start((gait.generator, *gait.parameters, self.handling.imc or gait.imc))
        try:
            walk = self._walk(gait, seconds, damage, stops, learn=True, kept=None if record else 1)
        finally:
            self.loop.detector.stop()
        return self._measured(walk) if record else walk

    def trial(self, gait: Gait, seconds: float | None = None, learn: bool = False) -> Walk:
        """One short walk from a standing start. A fall ends it. The IMC learns only if told to."""
        gait.require_fit(self.robot)
        if self.handling.put_back and (self.loop.health.fallen if self.handling.real else self.loop.powered):
            self.release()
            self.handling.put_back()
        if self.handling.between_trials:
            self.handling.between_trials(self)
        return self.step(gait, seconds or self.robot.trial_seconds, learn)

    def step(self, gait: Gait, seconds: float, learn: bool = False) -> Walk:
        """A trial from wherever the robot is."""
        return self._measured(self._walk(gait, seconds, (), lambda event: event.kind == "fall", learn))

    def imc_for(self, gait: Gait) -> Controller:
        return self.models[self.handling.imc or gait.imc or "adaptive"]

    def require_pose(self, job: str) -> None:
        if self.pose_source is None:
            raise BadInput(f"{job} must measure how far the body goes. Use the twin, or give a real robot --pose.")

    def damage(self, damage: Damage | str) -> None:
        """Break something now, for good."""
        damage = Damage.parse(damage) if isinstance(damage, str) else damage
        self.backend.damage(damage)
        self._damage += (damage,)

    def _walk(
        self,
        gait: Gait,
        seconds: float,
        damage: Iterable[Damage | str],
        stops: Callable[[Event], bool],
        learn: bool,
        kept: int | None = None,
    ) -> Walk:
        references = gait.references(self.robot)
        imc = self.imc_for(gait)
        imc.learning = learn
        imc.begin()
        pending = self._schedule(damage, seconds)
        if self.handling.rehearse:
            self.while_standing(self.handling.rehearse, gait, self.loop.health.missing)
        self._strike(pending, 0)
        self.loop.health.forgive()

        def reason_to_stop() -> Event | None:
            return next(filter(stops, reversed(self.loop.sense().events)), None) or self.loop.halt

        def motion() -> Iterator[Tick]:
            yield from self._ramp(self.robot.stand, "stand")
            fading = self.robot.ticks(FADE_SECONDS) if self.handling.real else 0
            for count in range(fading):
                yield self.loop.tick(self._sized(next(references), (count + 1) / fading), "fade", imc)
            for count in range(self.robot.ticks(seconds)):
                self._strike(pending, count * self.robot.period)
                yield self.loop.tick(self._sized(next(references)), "walk", imc)

        self.loop.resume()
        ticks, moves = deque[Tick](maxlen=kept), motion()
        while not (stopped_by := reason_to_stop()) and (tick := next(moves, None)):
            ticks.append(tick)
        lead_in, walked = ([tick for tick in ticks if (tick.phase == "walk") == is_walk] for is_walk in (False, True))
        end = self.loop.sense()
        if stopped_by:
            self.loop.drop_senses()
        return Walk(gait, lead_in, walked, end, self.robot.period, self._damage, stopped_by)

    def _measured(self, walk: Walk) -> Walk:
        """A tape measure is read once the robot lies still."""
        if not isinstance(self.pose_source, TapeMeasure) or not walk.ticks or walk.stopped_by:
            return walk
        self.rest()
        return walk.measured_by_hand(self.pose_source.measure())

    def _sized(self, reference: Floats, fade: float = 1.0) -> Floats:
        size = fade * self.handling.size * self.loop.easing.size
        return reference if size == 1 else self.robot.stand + size * (reference - self.robot.stand)

    def _schedule(self, damage: Iterable[Damage | str], seconds: float) -> list[Damage]:
        """Check the walk's length and every damage before anything moves, and put the damage in order."""
        if not 0 < seconds <= MAX_WALK_SECONDS:
            raise BadInput(f"A walk lasts more than 0 and at most {MAX_WALK_SECONDS} seconds, not {seconds}.")
        parsed = [Damage.parse(item) if isinstance(item, str) else item for item in damage]
        for item in parsed:
            self.backend.check_damage(item)
            if item.at > (self.robot.ticks(seconds) - 1) * self.robot.period:
                raise BadInput(f"{item} would come after the last tick of this {seconds:g} s walk. Walk for longer.")
        return sorted(parsed, key=lambda item: item.at)

    def _strike(self, pending: list[Damage], elapsed: float) -> None:
        while pending and pending[0].at <= elapsed + 1e-9:
            self.damage(pending.pop(0))

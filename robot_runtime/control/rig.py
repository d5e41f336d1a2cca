"""A robot ready to move, and the walks that every job is made of."""

from collections.abc import Iterable
from functools import cached_property

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput
from robot_runtime.control.episode import Episode, Terms
from robot_runtime.control.rehearsal import rehearse_gait, rehearse_policy
from robot_runtime.control.session import Session
from robot_runtime.control.walk import Walk
from robot_runtime.core.events import Event, EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.pilot import StraightAhead
from robot_runtime.core.policy import Policy
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.open_loop import OpenLoop
from robot_runtime.gaits.steered import SteeredGait
from robot_runtime.gaits.steering_search import LINE, SETTINGS, find_steering
from robot_runtime.pose.tape import TapeMeasure

GENTLE_SIZE = 0.6  # of a gait. Feet then stay low enough to catch a body that tips, and still show what is wrong
GENTLE_TILT, BOLD_TILT = 0.3, 0.6  # shares of the tilt of a fall, at which a gentle walk and a full one are tipping
LEAN = 0.15  # rad of further tilt that a robot which stands askew is allowed


class Rig(Session):
    """Use it in a `with` block: leaving the block, in any way, brings the robot to rest and releases it."""

    def walk(
        self,
        gait: Gait | Policy,
        seconds: float,
        damage: Iterable[Damage | str] = (),
        record: bool = True,
        hold: bool = True,
    ) -> Walk:
        """Stand, then walk on from where the robot is. Each damage strikes at its own time.

        With `hold`, a gait is steered along a straight line if the robot can measure its heading.
        Without `record`, the result holds only the last ticks, so a walk of any length needs no more memory.
        """

        def stops(event: Event) -> bool:
            return (event.fault and self.handling.stop_on_fault) or (
                event.kind == EventKind.FALL and self.handling.real
            )

        episode = Episode(self, Terms(seconds, StraightAhead(), stops, damage, record=record))
        policy = self.prepare(gait, hold and self.can_hold_line)
        with self.loop.detector.watching(self.identity_of(policy)):
            episode.follow(policy)
        walk = episode.finish(as_walked(gait, policy))
        return self._measured(walk) if record else walk

    def trial(self, gait: Gait | Policy, seconds: float | None = None, learn: bool = False, hold: bool = False) -> Walk:
        """One short walk from a standing start, in open loop unless it is to `hold` its line.

        A fall ends it. The IMC learns only if told to.
        """
        if isinstance(gait, Gait):
            gait.require_fit(self.robot)
        self.start_trial()
        return self.step(gait, seconds or self.robot.trial_seconds, learn, hold)

    def probe(self, gait: Gait, seconds: float) -> Walk:
        """A gentle walk, from which a robot that may be damaged can be diagnosed. It ends if the body tilts far."""
        self.start_trial()
        episode = Episode(
            self, Terms(seconds, StraightAhead(), lambda event: event.kind == EventKind.FALL, learn=False)
        )
        policy, size = self.prepare(gait, False), 1.0 if self.robot.mounted else GENTLE_SIZE
        episode.follow(policy, size, lambda observation: self.is_tipping(observation, episode.standing_tilt))
        return self._measured(episode.finish(gait))

    def is_tipping(self, observation: Observation, standing_tilt: float, gentle: bool = True) -> bool:
        """A damaged robot may lean even when it stands, and only a tilt well beyond that is tipping."""
        pose, robot = observation.pose, self.robot
        most = max((GENTLE_TILT if gentle else BOLD_TILT) * robot.settings.max_tilt, standing_tilt + LEAN)
        return bool(pose and not robot.mounted and pose.tilt > most)

    def start_trial(self) -> None:
        """A simulated robot is put back for every trial, and a real one if it has fallen."""
        if self.handling.put_back and (self.loop.health.fallen or (self.loop.powered and not self.handling.real)):
            self.release()
            self.handling.put_back()
        if self.handling.between_trials:
            self.handling.between_trials(self)

    def step(self, gait: Gait | Policy, seconds: float, learn: bool = False, hold: bool = False) -> Walk:
        """A trial from wherever the robot is."""
        episode = Episode(
            self, Terms(seconds, StraightAhead(), lambda event: event.kind == EventKind.FALL, learn=learn)
        )
        episode.follow(policy := self.prepare(gait, hold and self.can_hold_line))
        return self._measured(episode.finish(as_walked(gait, policy)))

    @property
    def can_hold_line(self) -> bool:
        return self.loop.estimator.is_live and not self.robot.mounted and self.simulator is not None

    def require_pose(self, job: str) -> None:
        if self.pose_source is None:
            raise BadInput(f"{job} must measure how far the body goes. Use the twin, or give a real robot --pose.")

    def prepare(self, gait: Gait | Policy, steered: bool, turns: bool = False) -> Policy:
        """The policy that walks it, ready to start. For real servos, it has passed its rehearsal."""
        if isinstance(gait, Policy):
            if self.handling.real and self.simulator:
                self.while_standing(rehearse_policy, self.simulator, gait, in_process=True)
            gait.reset()
            return gait
        gait.require_fit(self.robot)
        gait = self.steered(gait, turns) if steered else gait
        if self.handling.real and self.simulator:
            self.while_standing(rehearse_gait, self.simulator, gait, self.loop.health.missing, steered)
        return SteeredGait(self.robot, gait, "gait") if steered else OpenLoop.of(self.robot, gait)

    def steered(self, gait: Gait, turns: bool = True) -> Gait:
        """A gait that has no steering gets one, for the damage that it suits. Without `turns`, it only holds a line."""
        if gait.valid_steering:
            return gait
        if self.simulator is None or self.robot.mounted:
            raise BadInput("Only a robot that walks can be steered, and it needs a simulator. Open it with `connect`.")
        key, settings = (gait.model_dump_json(), turns), SETTINGS if turns else LINE
        if key not in self._steered:
            self._steered[key] = self.while_standing(
                find_steering, self.simulator, gait, gait.situation, None, settings
            )
        return self._steered[key]

    def identity_of(self, policy: Policy) -> object:
        """What the damage detector files a policy's healthy ticks under."""
        walked = policy.gait.digest if isinstance(policy, SteeredGait) else policy.name
        return type(policy), walked, self.handling.imc or policy.imc

    @cached_property
    def _steered(self) -> dict[tuple[str, bool], Gait]:
        return {}

    def _measured(self, walk: Walk) -> Walk:
        """A tape measure is read once the robot lies still."""
        if not isinstance(self.pose_source, TapeMeasure) or not walk.ticks or walk.stopped_by:
            return walk
        self.rest()
        return walk.measured_by_hand(self.pose_source.measure())


def as_walked(given: Gait | Policy, policy: Policy) -> Gait | None:
    return policy.learned() if isinstance(policy, SteeredGait) else given if isinstance(given, Gait) else None

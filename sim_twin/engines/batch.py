"""The batch engine: MuJoCo, set up for thousands of trials."""

import math
from collections.abc import Iterable

import mujoco
import numpy as np
from mujoco.batch import Batch

from firmware_bridge.units import Flags, Floats
from robot_runtime.description.geometry import Shape, rotation_of
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose
from sim_twin.engines.engine import GROUNDED, JAM_STRENGTH, Engine, Rollouts, State
from sim_twin.world import GRAVITY, World

MAX_STEP = 1 / 48
TOLERANCE = 1e-5  # of the solver. A tighter one moves the end of a trial by a few millimetres
_DISABLED = (
    mujoco.mjtDisableBit.mjDSBL_EULERDAMP,  # see `Motors.stepped_inertia`
    # For one small robot with long steps, these cost more than they save.
    mujoco.mjtDisableBit.mjDSBL_ISLAND,
    mujoco.mjtDisableBit.mjDSBL_MIDPHASE,
    mujoco.mjtDisableBit.mjDSBL_WARMSTART,
)
_XYZW, _WXYZ = [1, 2, 3, 0], [3, 0, 1, 2]


class BatchEngine(Engine):
    def __init__(self, robot: Robot, world: World | None = None, max_step: float = MAX_STEP) -> None:
        self.step_seconds = robot.period / math.ceil(robot.period / max_step - 1e-9)
        self._first = (0, 0) if robot.mounted else (7, 6)  # where the joints start in qpos and qvel
        super().__init__(robot, world)

    def step(self, setpoints: Floats) -> None:
        data = self.data
        for row in self._controls(setpoints):
            data.ctrl[:] = row
            if not self.motors.is_plain:
                self._add_fitted_terms(row, data.qpos, data.qvel, data.qfrc_applied, self.model.dof_frictionloss)
            mujoco.mj_step(self.model, data)
            self._note_contacts(self.touching_in(data.sensordata))

    def rollouts(self, settling: Floats, walks: Floats) -> Rollouts:
        self.set_down(self.robot.stand)
        self.step(settling)
        qpos, qvel, sensors = self.drive(self.copies(len(walks)), walks)
        ends = slice(self.steps_per_tick - 1, None, self.steps_per_tick)
        path = np.hstack([np.tile(self.data.qpos, (len(walks), 1, 1)), qpos[:, ends]])
        touching = self.touching_in(sensors)
        contacts = touching.reshape(len(walks), -1, self.steps_per_tick, touching.shape[-1]).mean(axis=2)
        return Rollouts(self.poses_in(path), contacts, self.joints_in(qpos[:, ends]), self.joints_in(qvel[:, ends]))

    def copies(self, count: int) -> Batch:
        """Of the robot as it is now."""
        batch = Batch(self.model, count, nthread=1)
        for name in ("qpos", "qvel"):
            batch.bind(name)[:] = getattr(self.data, name)
        return batch

    def drive(self, batch: Batch, setpoints: Floats) -> list[Floats]:
        """Step the copies. Gives their qpos, qvel and sensors, with the setpoints' leading axes (copies, steps)."""
        controls, fields = self._controls(setpoints), ("qpos", "qvel", "sensordata")
        if self.motors.is_plain:
            records = batch.rollout(controls.shape[1], controls, record=fields)
            return [records[name] for name in fields]
        state, history = [batch.bind(name) for name in fields], []
        for rows in controls.swapaxes(0, 1):
            batch.ctrl = rows
            self._add_fitted_terms(rows, state[0], state[1], batch.qfrc_applied, batch.expand("dof_frictionloss"))
            batch.step()
            history.append([values.copy() for values in state])
        return [np.stack(values, axis=1) for values in zip(*history, strict=True)]

    def _add_fitted_terms(self, controls: Floats, qpos: Floats, qvel: Floats, extra: Floats, friction: Floats) -> None:
        """MuJoCo's actuators know no peak torque and its friction no load, so both are set anew at each step."""
        motors, dofs = self._driven, slice(self._first[1], None)
        state = controls - qpos[..., self._first[0] :], qvel[..., dofs]
        torque = motors.torque(*state)
        extra[..., dofs], friction[..., dofs] = torque - motors.plain_torque(*state), motors.friction_at(torque)

    def set_down(self, angles: Floats) -> None:
        """`place`, without compiling the model again."""
        mujoco.mj_resetData(self.model, self.data)
        self._set_state(self._placed(angles))

    def pose(self) -> Pose:
        return self.poses_in(self.data.qpos.copy())

    def close(self) -> None:
        """MuJoCo's memory goes with this object."""

    def _controls(self, setpoints: Floats) -> Floats:
        return np.where(np.isnan(self._jams), setpoints, self._jams)[..., self._joints]

    def joints_in(self, qpos_or_qvel: Floats) -> Floats:
        return self._per_servo(qpos_or_qvel[..., qpos_or_qvel.shape[-1] - len(self._joints) :])

    def poses_in(self, qpos: Floats) -> Pose:
        if self.robot.mounted:
            fixed = self.model.body_pos[1], self.model.body_quat[1][_XYZW]
            return Pose(*(np.tile(values, (*qpos.shape[:-1], 1)) for values in fixed))
        return Pose(qpos[..., :3], qpos[..., 3:7][..., _XYZW])

    def touching_in(self, sensors: Floats) -> Flags:
        """Each foot, the trunk, and the robot itself."""
        return np.logical_or.reduceat(sensors > 0, [*range(len(self._feet) + 1), sensors.shape[-1] - 1], axis=-1)

    def _joint_state(self) -> tuple[Floats, Floats]:
        return self.data.qpos[self._first[0] :], self.data.qvel[self._first[1] :]

    def _state(self) -> State:
        base = np.zeros(6) if self.robot.mounted else self.data.qvel[:6]
        return State(self.pose(), base[:3], base[3:], *self._joint_state())

    def _set_state(self, state: State) -> None:
        if not self.robot.mounted:
            self.data.qpos[:7] = *state.pose.position, *state.pose.orientation[_WXYZ]
            self.data.qvel[:6] = *state.velocity, *state.spin
        angles, speeds = self._joint_state()
        angles[:], speeds[:] = state.angles, state.speeds

    def _load(self, state: State) -> None:
        self.model = self._spec(state.pose.position).compile()
        self.data = mujoco.MjData(self.model)
        self._set_state(state)
        self._refit()

    def _refit(self) -> None:
        # A jam is a far stronger servo that knows only one goal.
        self._driven = self._free_motors()
        jammed = ~np.isnan(self._jams)
        jam = self.robot.motors.scaled(np.full(len(jammed), JAM_STRENGTH))
        model, dofs = self.model, slice(self._first[1], None)

        def either(when_jammed: Floats, otherwise: Floats) -> Floats:
            return np.where(jammed, when_jammed, otherwise)[self._joints]

        stiffness = either(jam.stiffness, self.motors.stiffness)
        model.actuator_gainprm[:, 0], model.actuator_biasprm[:, 1] = stiffness, -stiffness
        model.actuator_forcerange[:] = np.outer(either(jam.torque_limit, self.motors.torque_limit), (-1, 1))
        model.dof_damping[dofs] = either(jam.damping, self.motors.damping)
        model.dof_frictionloss[dofs] = self.motors.friction[self._joints]
        if not self.motors.is_plain:  # friction that holds a load must not creep
            model.dof_solref[dofs], model.dof_solimp[dofs, :2] = (2 * self.step_seconds, 1), 0.999
        inertia = self.motors.stepped_inertia(self.step_seconds)
        model.dof_armature[dofs] = either(JAM_STRENGTH * self._healthy_inertia, inertia)

    @property
    def _healthy_inertia(self) -> Floats:
        return self.robot.motors.stepped_inertia(self.step_seconds)

    def _spec(self, position: Floats) -> mujoco.MjSpec:
        spec = mujoco.MjSpec()
        spec.compiler.degree = False
        spec.option.timestep, spec.option.gravity = self.step_seconds, (0, 0, -GRAVITY)
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.option.tolerance, spec.option.disableflags = TOLERANCE, sum(map(int, _DISABLED))
        spec.default.geom.friction[0] = self.world.friction
        spec.default.geom.solref = spec.default.joint.solref_limit = (2 * self.step_seconds, 1)
        spec.worldbody.add_geom(name="ground", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), gap=GROUNDED)
        self._add_links(spec, position)
        for first, second in self._never_collide:
            spec.add_exclude(bodyname1=str(first), bodyname2=str(second))
        self._add_touch_sensors(spec)
        return spec

    def _add_links(self, spec: mujoco.MjSpec, position: Floats) -> None:
        body = self.world.body
        bodies = [spec.worldbody.add_body(name="0", pos=position)]
        if not self.robot.mounted:
            bodies[0].add_freejoint()
        for joint, (link, hinge) in enumerate(zip(body.links[1:], body.hinges, strict=True)):
            name = str(joint + 1)
            bodies.append(bodies[body.parents[joint]].add_body(name=name, **_placement(link.origin)))
            armature = self._healthy_inertia[self._joints[joint]]
            bodies[-1].add_joint(name=name, axis=hinge.axis, range=self._stops[joint], armature=armature)
            spec.add_actuator(
                target=name,
                trntype=mujoco.mjtTrn.mjTRN_JOINT,
                biastype=mujoco.mjtBias.mjBIAS_AFFINE,
                forcerange=(-1, 1),
            )
        for link, node in zip(body.links, bodies, strict=True):
            node.explicitinertial, node.mass, node.ipos = True, link.inertia.mass, link.inertia.centre
            node.fullinertia = link.inertia.tensor[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
            for shape in link.shapes:
                if shape.collides:
                    kind = getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}")
                    node.add_geom(type=kind, size=_half_sizes(shape), **_placement(shape.frame))

    def _add_touch_sensors(self, spec: mujoco.MjSpec) -> None:
        """One per foot, one per link of the trunk, and one for the robot against itself."""
        kinds = mujoco.mjtObj
        ground, robot = (kinds.mjOBJ_GEOM, "ground"), (kinds.mjOBJ_XBODY, "0")
        # A leg that has gone keeps its sensor, which watches the ground meet itself and so never fires.
        links = [ground if link is None else (kinds.mjOBJ_BODY, str(link)) for link in (*self._feet, *self._trunk)]
        for (objtype, objname), (reftype, refname) in (*((ground, link) for link in links), (robot, robot)):
            spec.add_sensor(
                type=mujoco.mjtSensor.mjSENS_CONTACT,
                objtype=objtype,
                objname=objname,
                reftype=reftype,
                refname=refname,
                intprm=(1, 0, 1),  # report the count of contacts, unsorted, in one slot
            )


def _placement(matrix: Floats) -> dict[str, Floats]:
    return {"pos": matrix[:3, 3], "quat": rotation_of(matrix).as_quat(scalar_first=True)}


def _half_sizes(shape: Shape) -> Iterable[float]:
    radius, _, half_length = shape.size / 2
    if shape.kind == "box":
        return shape.size / 2
    return radius, max(half_length - radius, 1e-6) if shape.kind == "capsule" else half_length, 0

"""Which robot a gait or repertoire was made for."""

from firmware_bridge.errors import BadInput
from robot_runtime.storage.documents import Section


class Identity(Section):
    """`build` is a digest of sizes, masses, servos and limits: it changes when the robot is modified."""

    name: str
    joints: list[str]
    legs: list[str]
    build: str

    def require(self, robot: "Identity", what: str) -> None:
        """Refuse `what`, made for this identity, on a different robot."""
        differences = [f"it was made for {self.name!r}"] if self.name != robot.name else []
        for noun, ours, theirs in (("joint", self.joints, robot.joints), ("leg", self.legs, robot.legs)):
            if len(ours) != len(theirs):
                differences.append(f"it has {len(ours)} {noun}s where the robot has {len(theirs)}")
            elif ours != theirs:
                stored, present = next(pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1])
                differences.append(f"it has the {noun} {stored!r} where the robot has {present!r}")
        if differences:
            raise BadInput(
                f"{what} does not fit {robot.name!r}: {'; '.join(differences)}. Use one made for this robot."
            )

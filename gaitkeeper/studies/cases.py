"""The damages that the studies try."""

from typing import NamedTuple

from robot_runtime.description.robot import Robot

ARM_TARGETS = ((0.40, 0.25), (0.30, -0.30), (0.10, 0.45))


class Case(NamedTuple):
    """`foreseen` damage is of a kind and size that the default method can simulate."""

    damage: tuple[str, ...]
    foreseen: bool = True
    target: tuple[float, float] | None = None


def walking_cases(robot: Robot) -> list[Case]:
    """With six legs there are 36, and with four, 34."""
    names, mass = list(robot.legs), robot.body.mass
    a, b, c, d, e, f = (names[number % len(names)] for number in range(6))

    def joint(leg: str, number: int) -> str:
        return robot.joints[robot.legs[leg][min(number, len(robot.legs[leg]) - 1)]]

    foreseen = [
        *(f"remove:{leg}" for leg in names),
        *(f"unpower:{leg}" for leg in (a, b, c, d)),
        *(f"shorten:{leg}=0.5" for leg in (b, c)),
        f"remove:{a} remove:{d}",
        f"remove:{b} unpower:{names[-1]}",
        f"unpower:{c} unpower:{names[0]}",
        f"remove:{c} shorten:{b}=0.5",
        f"lock:{joint(b, 0)}=25deg",
        f"lock:{joint(d, 1)}=-30deg",
        f"lock:{joint(a, 1)}=30deg",
        f"offset:{joint(c, 1)}=-20deg",
        f"offset:{joint(e, 0)}=20deg",
        f"offset:{joint(f, 1)}=20deg",
    ]
    unforeseen = [
        f"shorten:{a}=0.3",
        f"shorten:{d}=0.65",
        f"shorten:{e}=0.25 shorten:{c}=0.65",
        f"payload:body={0.15 * mass:.2f}",
        f"payload:body={0.6 * mass:.2f}",
        "friction:ground=0.15",
        "friction:ground=0.6",
        f"slip:{joint(b, 1)}=-25deg",
        f"slip:{joint(d, 0)}=25deg",
        f"slip:{joint(a, 2)}=30deg",
        f"weaken:{c}=0.15",
        f"noise:{e}=0.15",
        f"remove:{f} friction:ground=0.25",
        f"unpower:{e} payload:body={0.2 * mass:.2f}",
    ]
    cases = [Case(tuple(specs.split()), specs in foreseen) for specs in (*foreseen, *unforeseen)]
    return list(dict.fromkeys(cases))


def arm_cases(robot: Robot) -> list[Case]:
    """The 14 conditions of Cully et al. (2015), for each of three targets."""
    stuck, offset = ({n: f"{kind}:{robot.joints[n]}=45deg" for n in (5, 4, 3, 2)} for kind in ("lock", "offset"))
    conditions = [
        *((spec,) for spec in (*stuck.values(), *offset.values())),
        *((stuck[2], offset[n]) for n in (5, 4, 3)),
        *((offset[2], stuck[n]) for n in (5, 4, 3)),
    ]
    return [Case(damage, True, target) for target in ARM_TARGETS for damage in conditions]

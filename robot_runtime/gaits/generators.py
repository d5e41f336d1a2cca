"""Every gait generator that a file can name. A new one is a new module and an entry here."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from robot_runtime.gaits.cpg import PaperCpg, SteadyCpg
from robot_runtime.gaits.periodic import Periodic
from robot_runtime.gaits.posture import Posture


def _from_bare_name(value: Any) -> Any:
    return {"kind": value} if isinstance(value, str) else value


AnyGenerator = Annotated[
    SteadyCpg | PaperCpg | Periodic | Posture, Field(discriminator="kind"), BeforeValidator(_from_bare_name)
]

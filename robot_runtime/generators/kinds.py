"""Every gait generator that a file can name. A new one is a new module and an entry here."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from robot_runtime.generators.cpg import PaperCpg, SteadyCpg
from robot_runtime.generators.periodic import Periodic
from robot_runtime.generators.posture import Posture


def _as_typed(value: Any) -> Any:
    """A kind may stand alone, and be in any letter case."""
    value = {"kind": value} if isinstance(value, str) else value
    return value | {"kind": str(value["kind"]).lower()} if isinstance(value, dict) and "kind" in value else value


AnyGenerator = Annotated[
    SteadyCpg | PaperCpg | Periodic | Posture, Field(discriminator="kind"), BeforeValidator(_as_typed)
]

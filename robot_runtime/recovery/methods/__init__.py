"""Every recovery method by name. A new one is a `Search` in this folder and an entry here."""

from firmware_bridge.errors import unknown
from robot_runtime.recovery.methods.model_based import ModelBased
from robot_runtime.recovery.methods.published import Published
from robot_runtime.recovery.methods.variants import Bayesian, Gradient, MapBayesian, MapGradient, MapRandom
from robot_runtime.recovery.search import Search

METHODS: dict[str, type[Search]] = {
    "default": ModelBased,
    "ite": Published,
    "map-random": MapRandom,
    "map-bo": MapBayesian,
    "map-gradient": MapGradient,
    "bo": Bayesian,
    "gradient": Gradient,
}


def make_search(method: str | Search) -> Search:
    if isinstance(method, Search):
        return method
    check_method(method)
    return METHODS[method]()


def check_method(name: str) -> None:
    if name not in METHODS:
        raise unknown("method", str(name), METHODS)

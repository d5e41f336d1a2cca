"""YAML documents checked by pydantic, with errors that name the file, the key and the remedy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from firmware_bridge.errors import BadInput
from firmware_bridge.units import parse_angle
from robot_runtime.storage.files import MEGABYTE, check_format, check_readable, write_text

MAX_BYTES = MEGABYTE
MAX_VALUES = 100_000
MAX_DEPTH = 200

Angle = Annotated[float, BeforeValidator(lambda value: parse_angle(str(value)))]
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Section(BaseModel):
    """Part of a file. Unknown keys and numbers that are not finite are errors."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


SectionT = TypeVar("SectionT", bound=BaseModel)


class _BoundedLoader(yaml.SafeLoader):
    """Refuses repeated keys, which YAML would silently drop, and aliases that expand without bound."""

    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self._depth = self._values = 0
        self._sizes: dict[int, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        before = self._values
        is_alias = self.check_event(yaml.AliasEvent)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise BadInput(f"it is nested more than {MAX_DEPTH} levels deep")
        node = super().compose_node(parent, index)
        self._depth -= 1
        # An alias to a node that is not finished yet is a cycle, and so has no finite size.
        self._values += self._sizes.get(id(node), MAX_VALUES) if is_alias else 1
        if self._values > MAX_VALUES:
            raise BadInput(f"with its aliases expanded it holds more than {MAX_VALUES} values")
        if not is_alias:
            self._sizes[id(node)] = self._values - before
            if isinstance(node, yaml.MappingNode):
                _refuse_repeated_keys(node)
        return node


def _refuse_repeated_keys(mapping: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                raise BadInput(f"line {key.start_mark.line + 1} repeats the key {key.value!r}")
            seen.add(key.value)


def read_yaml(path: Path) -> dict[str, Any]:
    check_readable(path, MAX_BYTES)
    try:
        document = yaml.load(content := path.read_bytes(), _BoundedLoader)
    except yaml.MarkedYAMLError as error:
        if (at := content.find(":\N{NO-BREAK SPACE}".encode())) >= 0:  # YAML would blame the next line
            number = len(content[: at + 1].splitlines())
            raise BadInput(f"{path}, line {number} has a no-break space after a colon. Type a plain one.") from None
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise BadInput(f"{path} is not valid YAML: {line}{error.problem}. Correct that line.") from None
    except yaml.YAMLError:
        raise BadInput(f"{path} is not YAML text. Check that it is the right file, saved as UTF-8.") from None
    except ValueError as error:
        raise BadInput(f"Cannot use {path}: {error}. Correct the file.") from None
    if not isinstance(document, dict):
        raise BadInput(f"{path} does not hold `key: value` lines. Check that it is the right file.")
    return document


def validate(schema: type[SectionT], document: Mapping[str, Any], path: Path) -> SectionT:
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()]
        more = f" ({len(problems) - 3} more problems follow.)" if len(problems) > 3 else ""
        raise BadInput(f"{path}: {' '.join(problems[:3])}{more}") from None


def read_document(schema: type[SectionT], path: Path, kind: str, version: int) -> SectionT:
    document = read_yaml(path)
    check_format(path, document.get("format"), kind, version)
    return validate(schema, document, path)


def require_same(path: Path, was: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Refuse to resume work that was begun with other settings."""
    for key in (key for key in now if was[key] != now[key]):
        change = f"{key} was {was[key]}, not {now[key]}" if isinstance(now[key], str | int | float) else None
        raise BadInput(
            f"Cannot resume {path}: {change or f'the {key} was different'}."
            " Use the same settings, or start again with --force."
        )


def _describe(problem: Mapping[str, Any]) -> str:
    message = {"extra_forbidden": "unknown key. Remove it or correct its spelling", "missing": "missing. Add it"}.get(
        problem["type"], problem["msg"].removeprefix("Value error, ").rstrip(".")
    )
    key = ".".join(str(part) for part in problem["loc"])
    return f"{key}: {message}." if key else f"{message}."


def to_yaml(document: BaseModel) -> str:
    plain = document.model_dump(mode="json", exclude_none=True)
    return yaml.safe_dump(plain, sort_keys=False, default_flow_style=None, width=100, allow_unicode=True)


def write_yaml(path: Path, document: BaseModel, force: bool = False) -> None:
    write_text(path, to_yaml(document), force)

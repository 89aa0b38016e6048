"""Configurations from TOML files, and single settings from the command line."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.inspect import BoolType, FloatType, IntType, LiteralType, StrType, StructType, VarTupleType, type_info
from msgspec.structs import fields, replace

from ubiu_proj.base.errors import UsageError
from ubiu_proj.base.files import read_text, shipped
from ubiu_proj.configuration.settings import Config

_EXPECTED: dict[type, str] = {
    BoolType: "true or false",
    StrType: "a string",
    VarTupleType: "a list",
    StructType: "a table",
}


def load_config(name: str) -> Config:
    """A shipped configuration by name, or a file."""
    path = Path(name) if Path(name).is_file() else _shipped(name)
    try:
        return replace(config_from(_tables(path)), name=path.stem)
    except (tomllib.TOMLDecodeError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None


def _tables(path: Path) -> dict[str, Any]:
    """With `extends = NAME`, keys replace those of a shipped configuration, whose items "..." stands for in a list."""
    given = tomllib.loads(read_text(path))
    if "extends" not in given:
        return given
    merged = _tables(_shipped(str(given.pop("extends"))))
    for section, table in given.items():
        if not (isinstance(table, dict) and section in merged):
            merged[section] = table
            continue
        for key, value in table.items():
            if isinstance(value, list) and "..." in value:
                place = value.index("...")
                value = [*value[:place], *merged[section].get(key, ()), *value[place + 1 :]]
            merged[section][key] = value
    return merged


def _shipped(name: str) -> Path:
    known = {path.stem: path for path in sorted(shipped("configs").glob("*.toml"))}
    path = known.get(name.removeprefix("configs/").removesuffix(".toml"))
    if path is None:
        raise UsageError(f"no configuration '{name}'; give a file, or choose from {', '.join(known)}")
    return path


def config_from(data: Mapping[str, Any]) -> Config:
    try:
        return msgspec.convert(with_scorer(data), Config)
    except msgspec.ValidationError as error:
        raise UsageError(_in_users_terms(str(error), data)) from None


def with_scorer(data: Mapping[str, Any]) -> dict[str, Any]:
    """The migration of a format 1 configuration, which has no [scorer]: listing features for trees asked for them."""
    lists = (("markables", "features"), ("markables", "span_features"), ("helper", "first_pass"))
    trees = any(isinstance(data.get(section), dict) and data[section].get(key) for section, key in lists)
    return {"scorer": {"kind": "trees" if trees else "none"}, **data}


def _in_users_terms(message: str, given: Any) -> str:
    problem, _, place = message.partition(" - at `$.")
    wanted: Any = type_info(Config)
    for step in re.findall(r"\w+", place):
        wanted = wanted.item_type if step.isdigit() else next(f.type for f in wanted.fields if f.name == step)
        given = given[int(step) if step.isdigit() else step]
    path = re.sub(r"\[\d+\]|`", "", place)
    if unknown := re.fullmatch("Object contains unknown field `(.*)`", problem):
        choices = ", ".join(field.name for field in wanted.fields)
        return f"unknown setting '{f'{path}.{unknown[1]}'.lstrip('.')}'; choose from {choices}"
    if isinstance(wanted, LiteralType):
        return f"{path} is {given!r}; choose from {', '.join(map(str, wanted.values))}"
    if isinstance(wanted, IntType | FloatType):
        number = "a whole number" if isinstance(wanted, IntType) else "a number"
        bounds = "" if wanted.le is None else f" from {wanted.ge} to {wanted.le:,}"
        return f"{path} must be {number}{bounds}, not {given!r}"
    return f"{path} must be {_EXPECTED[type(wanted)]}, not {given!r}"


def with_values(config: Config, values: Mapping[str, Any]) -> Config:
    """Keys are `section.setting`, or the setting alone where only one section has it."""
    data, changes = config.as_dict(), {full_key(key): value for key, value in values.items()}
    for key, value in changes.items():
        section, name = key.split(".")
        data[section][name] = value
    if "learner.weighting" in changes and "learner.weights" not in changes:
        data["learner"]["weights"] = ()  # given weights would silently overrule the weighting that was asked for
    if config.scorer.kind == "none" and "scorer.kind" not in changes:
        del data["scorer"]  # so that `--set markables.features=...` brings the trees that read them
    return config_from(data)


def full_key(key: str) -> str:
    keys = [f"{s.name}.{f.name}" for s in fields(Config) if s.type is not str for f in fields(s.type)]
    if key == "kind":  # format 1 had no scorer.kind
        return "learner.kind"
    matches = [known for known in keys if key in (known, known.partition(".")[2])]
    if len(matches) != 1:
        raise UsageError(f"'{key}' names no single setting; choose from {', '.join(matches or keys)}")
    return matches[0]


def parse_value(text: str) -> Any:
    """A TOML value, or else the bare text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    parts = [setting.partition("=") for setting in settings]
    if bad := [key for key, equals, _ in parts if not equals]:
        raise UsageError(f"'{bad[0]}' is not a setting; write KEY=VALUE, such as learner.k=5")
    return {key.strip(): parse_value(value) for key, _, value in parts}

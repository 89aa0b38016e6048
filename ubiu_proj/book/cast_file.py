"""The user's own cast: a small TOML file that gives or corrects characters."""

import re
import tomllib
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from ubiu_proj.base.errors import UbiuError, error_at
from ubiu_proj.base.files import PathLike, read_text
from ubiu_proj.text.story import spelling


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    aliases: list[str] = []
    gender: Literal["male", "female", "unknown"] | None = None
    narrator: bool = False
    #: False for a ship or a house that was taken for a person.
    character: bool = True


@dataclass
class GivenCast:
    entries: dict[str, Entry] = field(default_factory=dict)

    def aliases(self) -> dict[str, list[str]]:
        return {name: entry.aliases for name, entry in self.entries.items()}


def read_cast(path: PathLike) -> GivenCast:
    text = read_text(path)

    def error(near: str, problem: str) -> UbiuError:
        return error_at(str(path), text.count("\n", 0, max(text.rfind(near), 0)) + 1, problem)

    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as problem:
        line = re.search(r"line (\d+)", str(problem))
        remedy = 'write each name in quotes and brackets, as in ["Mr. Darcy"]'
        raise error_at(str(path), int(line[1]) if line else 1, f"this is not valid TOML: {problem}; {remedy}") from None
    cast, owners = GivenCast(), dict[str, str]()
    for name, table in tables.items():
        try:
            entry = cast.entries[name] = msgspec.convert(table, Entry)
        except msgspec.ValidationError as problem:
            remedy = 'put its name in quotes, and give only aliases = ["..."], gender, narrator or character'
            raise error(name, f"in '{name}': {problem}; {remedy}") from None
        for alias in (name, *entry.aliases):
            if not spelling(alias):
                raise error(name, f"'{alias}' is no name; remove it")
            if owners.setdefault(spelling(alias), name) != name:
                raise error(alias, f"'{alias}' is given to both '{owners[spelling(alias)]}' and '{name}'; keep one")
    if len(narrators := [name for name, entry in cast.entries.items() if entry.narrator]) > 1:
        raise error(narrators[1], f"'{narrators[0]}' is the narrator already; keep one")
    return cast

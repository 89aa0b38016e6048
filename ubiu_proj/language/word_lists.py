"""Word lists: those that a module spells out, and the long ones of lang_modules/lists/, which are read on first use."""

import re
from collections.abc import Callable
from functools import cache, cached_property

from ubiu_proj.base.files import shipped

_INSTALLED = re.compile(r"@(\w+)\.(\w+)")


@cache
def _sections(file: str) -> dict[str, str]:
    path = shipped("lang_modules") / "lists" / f"{file}.txt"
    parts = path.read_text("utf-8").split("\n[")[1:] if path.is_file() else []
    return dict(part.split("]", 1) for part in parts)


@cache
def _installed(file: str, section: str) -> frozenset[str]:
    return frozenset(_sections(file)[section].split())


class WordList:
    def __init__(self, words: set[str], installed: list[tuple[str, str]]) -> None:
        self.words, self.installed = words, installed

    @cached_property
    def members(self) -> frozenset[str]:
        parts = [_installed(*section) for section in self.installed]
        return parts[0] if len(parts) == 1 and not self.words else frozenset(self.words).union(*parts)

    def __call__(self, word: str) -> bool:
        return word in self.members


class WordLists:
    """In a list, `@en.animal` stands for all words under `[animal]` in lists/en.txt."""

    def __init__(self) -> None:
        self._words: dict[str, set[str]] = {}
        self._installed: dict[str, list[tuple[str, str]]] = {}
        self._unions: dict[str, Callable[[str], bool]] = {}

    def add(self, name: str, text: str) -> None:
        """Raises KeyError for an installed list that does not exist."""
        self._words.setdefault(name, set()).update(_INSTALLED.sub("", text).split())
        for file, section in _INSTALLED.findall(text):
            if section not in _sections(file):
                raise KeyError(f"{file}.{section}")
            self._installed.setdefault(name, []).append((file, section))

    def union(self, names: str) -> Callable[[str], bool]:
        """The test for `@one|@other`. Raises KeyError for an unknown list."""
        if names not in self._unions:
            lists = [name.removeprefix("@") for name in names.split("|")]
            words = set().union(*(self._words[name] for name in lists))
            self._unions[names] = WordList(words, [part for name in lists for part in self._installed.get(name, [])])
        return self._unions[names]

"""A language module: a TOML file of rules that extends another, in the end the generic one."""

import logging
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from ubiu_proj.base.errors import UbiuError, UsageError, error_at
from ubiu_proj.base.files import read_text, shipped
from ubiu_proj.language.rules import FLAG, Names, Rewrite, Rule, RuleError, parse_rewrite, parse_rule
from ubiu_proj.language.word_lists import WordLists

log = logging.getLogger(__name__)
GENERIC = "ud"
ENTRY_POINTS = "ubiu.lang_modules"
INHERITED = "..."
#: Any module may declare a flag whose name begins so, as a step towards other rules.
PRIVATE = "_"
_KEYS = ("name", "extends", "spacy", "apertium", "flags", "lists", "tagsets", "text", "clitics", "spacing", "endings")
_MOST_MODULES = 20
T = TypeVar("T")
_toml = lru_cache(64)(tomllib.loads)


@dataclass
class TagSet:
    """Rewrites into UD, applied to each document in which a word matches `when`, or to all if there is none."""

    when: list[Rule]
    rewrites: list[Rewrite]


@dataclass
class Language:
    code: str
    #: The (name, TOML text) of the generic module and of each that extends it. A model stores these.
    sources: list[tuple[str, str]]
    name: str = ""
    #: The spaCy pipelines that suit the module, the preferred one first.
    spacy: list[str] = field(default_factory=list)
    #: Apertium's mode for translating into English.
    apertium: str = ""
    flags: dict[str, list[Rule]] = field(default_factory=dict)
    #: For each tag, its values with their rules. The first that matches wins.
    tags: dict[str, list[tuple[str, list[Rule]]]] = field(default_factory=dict)
    tagsets: list[TagSet] = field(default_factory=list)
    lists: WordLists = field(default_factory=WordLists)
    #: How pronouns are rewritten in running text.
    text: dict[str, str] = field(default_factory=dict)
    #: The FEATS of each pronoun that may be attached to a verb.
    clitics: dict[str, str] = field(default_factory=dict)
    #: For the reader. Patterns, one a line, whose groups are spaces that real text would not have.
    spacing: dict[str, str] = field(default_factory=dict)
    #: For the reader. By parts of speech, a pattern for the endings that are words of their own.
    endings: dict[str, str] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return compile_language, (self.code, self.sources)


def available_modules() -> dict[str, Path]:
    """Shipped modules, and those whose entry point names a path."""
    from importlib.metadata import entry_points

    modules = {path.stem: path for path in sorted(shipped("lang_modules").glob("*.toml"))}
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            modules.setdefault(entry.name, Path(entry.load()))
        except (ImportError, AttributeError, TypeError) as error:
            log.warning("the entry point '%s' does not give the path of a module: %s", entry.name, error)
    return modules


def is_path(name: str) -> bool:
    return not re.fullmatch(r"[A-Za-z0-9_-]+", name)


def _locate(name: str, folder: Path) -> Path | None:
    if is_path(name):
        return folder / name
    path = shipped("lang_modules") / f"{name}.toml"
    return path if path.exists() else available_modules().get(name)


def language_code(name: str) -> str:
    """`en` for en, en_gum, EN-us and modules/en.toml."""
    code = re.search(r"[A-Za-z0-9]+", Path(name).name)
    return code[0].lower() if code else GENERIC


def load_language(name: str, quietly: bool = False) -> Language:
    """By code or by path. A language that has no module gets the generic one."""
    path = _locate(name, Path()) or _locate(language_code(name), Path())
    if path is None:
        if not quietly:
            log.warning("there is no module for '%s', so the generic UD module is used", name)
        path = shipped("lang_modules") / f"{GENERIC}.toml"
    elif not path.is_file():
        raise UsageError(f"{path}: no such language module; give a code or the path of a .toml file")
    sources: list[tuple[str, str]] = []
    while True:
        text = read_text(path).replace("\r\n", "\n")
        sources.insert(0, (str(path), text))
        if path == shipped("lang_modules") / f"{GENERIC}.toml":
            return compile_language(language_code(name), sources)
        base = _Source(str(path), text).string("extends") or GENERIC
        found = _locate(base, path.parent)
        if found is None or len(sources) > _MOST_MODULES:
            raise _Source(str(path), text).error("extends", f"cannot extend '{base}': it is unknown or circular")
        path = found


def compile_language(code: str, sources: list[tuple[str, str]]) -> Language:
    language = Language(code, [(Path(name).name, text) for name, text in sources])
    layers = [[*_companions(Path(name).name), _Source(name, text)] for name, text in sources]
    parsed = [source for layer in layers for source in layer]
    # A model keeps its modules, which lack any flag or tag that was added since. Those hold of no word.
    generic = shipped("lang_modules") / f"{GENERIC}.toml"
    installed = _Source(str(generic), generic.read_text("utf-8"))
    for source in (*layers[0], installed):
        language.flags |= {flag: [] for flag in source.table("flags")}
        language.tags |= {tag: [] for tag in source.data if tag not in _KEYS}
    language.flags |= {flag: [] for source in parsed for flag in source.table("flags") if flag.startswith(PRIVATE)}
    names = Names(language.lists, language.flags, language.tags)
    for name in installed.table("lists"):
        names.lists.add(name, "")
    for source in parsed:
        for name in source.table("lists"):
            try:
                names.lists.add(name, source.string(name, source.table("lists")))
            except KeyError as error:
                raise source.error(name, f"there is no word list {error} in lang_modules/lists") from None
    for source in parsed:
        _extend(language, source, names)
    _refuse_circles(language, parsed)
    return language


def _refuse_circles(language: Language, sources: "list[_Source]") -> None:
    def needs(rules: Iterable[Rule]) -> Iterator[str]:
        for condition in (one for rule in rules for one in chain(rule.on_word, *rule.on_child.values())):
            if condition.field == FLAG and isinstance(condition.matches, frozenset):
                yield from (f"{FLAG}={flag}" for flag in condition.matches)
            elif condition.field in language.tags:
                yield condition.field

    graph = {f"{FLAG}={flag}": set(needs(rules)) for flag, rules in language.flags.items()}
    graph |= {tag: {n for _, rules in values for n in needs(rules)} for tag, values in language.tags.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        circle = error.args[1]
        near = next((name for name in circle if name in sources[-1].text), circle[0])
        raise sources[-1].error(near, f"these rules depend on each other: {', '.join(circle)}") from None


def _companions(name: str) -> "list[_Source]":
    """A shipped module's rules for the tools around a model, by topic. They come from the install, not the model."""
    paths = (folder / name for folder in sorted(shipped("lang_modules").iterdir()) if folder.is_dir())
    return [_Source(str(path), path.read_text("utf-8")) for path in paths if path.is_file()]


def _extend(language: Language, source: "_Source", names: Names) -> None:
    def rules(key: str, table: Mapping[str, Any], names: Names = names) -> list[Rule]:
        return source.parse(key, table, lambda text: parse_rule(text, names))

    language.name = source.string("name") or language.code
    language.spacy = source.string("spacy").split() or language.spacy
    language.apertium = source.string("apertium") or language.apertium
    for name in ("text", "clitics", "spacing", "endings"):
        strings = getattr(language, name)
        strings |= {key: source.string(key, source.table(name)) for key in source.table(name)}
    for flag, value in source.table("flags").items():
        if flag not in language.flags:
            raise source.error(flag, f"unknown flag '{flag}'; choose from {', '.join(language.flags)}")
        added = rules(flag, source.table("flags"))
        language.flags[flag] = added + (language.flags.get(flag, []) if INHERITED in value else [])
    for tag in (key for key in source.data if key not in _KEYS):
        if tag not in language.tags:
            raise source.error(tag, f"unknown section '{tag}'; choose from {', '.join([*_KEYS, *language.tags])}")
        values = [(value, rules(value, table)) for table in source.tables(tag) for value in table]
        language.tags[tag] = values + language.tags.get(tag, [])
    tagsets = []
    for name in source.table("tagsets"):
        table = source.table(name, source.table("tagsets"))
        if unknown := table.keys() - {"when", "rewrite"}:
            raise source.error(min(unknown), f"unknown key '{min(unknown)}'; a tag set has 'when' and 'rewrite'")
        rewrites = source.parse("rewrite", table, lambda text: parse_rewrite(text, names.lists))
        tagsets.append(TagSet(rules("when", table, Names(names.lists)), rewrites))
    language.tagsets = tagsets + language.tagsets


class _Source:
    """One file, which can say on which line a mistake stands."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        try:
            self.data = _toml(text)
        except tomllib.TOMLDecodeError as error:
            line = re.search(r"line (\d+)", str(error))
            where = int(line[1]) if line else text.count("\n")
            is_repeated = re.search("twice|overwrite|redefine", str(error))
            remedy = "write each section once, and each key once in it" if is_repeated else "put rules in single quotes"
            raise error_at(name, where, f"this is not valid TOML: {error}; {remedy}") from None

    def error(self, near: str, problem: str) -> UbiuError:
        quoted = re.escape(near)
        places = (rf"^[\[\t ]*{quoted}\s*[=\]]", rf"^[^#\n]*['\"]{quoted}['\"]", rf"^[^#\n]*{quoted}")
        found = next(filter(None, (re.search(place, self.text, re.MULTILINE) for place in places)), None)
        return error_at(self.name, self.text.count("\n", 0, found.start()) + 1 if found else 1, problem)

    def string(self, key: str, table: Mapping[str, Any] | None = None) -> str:
        value = (self.data if table is None else table).get(key, "")
        if not isinstance(value, str):
            raise self.error(key, f"'{key}' must be a string in quotes")
        return value

    def table(self, key: str, table: Mapping[str, Any] | None = None) -> dict[str, Any]:
        value = (self.data if table is None else table).get(key, {})
        if not isinstance(value, dict):
            raise self.error(key, f"'{key}' must be a section, such as [{key}]")
        return value

    def tables(self, key: str) -> list[dict[str, Any]]:
        """One `[key]`, or each `[[key]]` in order."""
        value = self.data[key]
        return [self.table(key, {key: table}) for table in (value if isinstance(value, list) else [value])]

    def parse(self, key: str, table: Mapping[str, Any], parser: Callable[[str], T]) -> list[T]:
        value = table.get(key, [])
        parsed = []
        for text in value if isinstance(value, list) else [value]:
            if not isinstance(text, str):
                raise self.error(key, f"'{key}' must be a rule in quotes, or a list of rules")
            try:
                parsed += [] if text == INHERITED else [parser(text)]
            except RuleError as error:
                raise self.error(text, str(error)) from None
        return parsed

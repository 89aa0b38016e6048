"""A configuration: the settings of the one pipeline, read from a TOML file."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, get_args, get_origin

from .errors import UsageError
from .files import read_text, shipped
from .learners.options import Options


def _one_of(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{name} is '{value}'; choose from {', '.join(choices)}")


def _within(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise UsageError(f"{name} is {value}; give a number from {low} to {high}")


@dataclass(frozen=True)
class Markables:
    #: The flag of the language module that finds heads.
    heads: str = "head"
    #: With features, a classifier chooses among the heads, and coordinations are proposed too.
    features: tuple[str, ...] = ()
    #: Heads that are less likely than this to be in a chain are not paired.
    min_chance: float = 0.03
    #: With features, span edges are learned. Without, a span is its head's dependency yield.
    span_features: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _within("markables.min_chance", self.min_chance, 0, 1)


@dataclass(frozen=True)
class Source:
    """The nearest `count` earlier mentions that pass the conditions."""

    count: int = 200
    #: How many sentences to look back; -1 for any.
    sentences: int = -1
    #: Yes-or-no mention features, joined by & and negated by !.
    anaphor: str = ""
    antecedent: str = ""
    #: A mention feature that both must share.
    same: str = ""

    def __post_init__(self) -> None:
        _within("a source's count", self.count, 1, 1000)


@dataclass(frozen=True)
class Pairing:
    #: Every mention of this sentence and of so many before it is a candidate; -1 for none.
    window: int = 2
    sources: tuple[Source, ...] = ()
    #: Add the mentions that syntax or a quotation ties to the anaphor, and those that share a name with it.
    related: bool = False
    #: Train on all pairs, or on Soon's: back to the closest true antecedent.
    training_pairs: str = "all"

    def __post_init__(self) -> None:
        _one_of("pairing.training_pairs", self.training_pairs, ("all", "soon"))


@dataclass(frozen=True)
class Helper:
    """Boosted trees that prune candidates and give the memory a dimension. No features, no helper."""

    first_pass: tuple[str, ...] = ()
    #: What the second pass sees besides the first pass's features.
    second_pass: tuple[str, ...] = ()
    #: The least chance in the first pass for reaching the second, and in the second for reaching the memory.
    prune_below: float = 0.004
    vote_above: float = 0.05
    folds: int = 3
    #: Scales the number of trees.
    effort: float = 1.0

    def __post_init__(self) -> None:
        _within("helper.folds", self.folds, 2, 20)
        _within("helper.effort", self.effort, 0.01, 20)
        _within("helper.vote_above", self.vote_above, 0, 1)
        _within("helper.prune_below", self.prune_below, 0, 1)


@dataclass(frozen=True)
class Learner(Options):
    kind: str = "memory"
    features: tuple[str, ...] = ()
    #: Without words, no feature holds a word's form or lemma, and the model suits any language.
    words: bool = True
    #: The most examples that the memory keeps; 0 for all.
    capacity: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        _one_of("learner.kind", self.kind, ("memory", "svm"))
        _within("learner.capacity", self.capacity, 0, 10**9)
        if self.weights and len(self.weights) != len(self.features):
            raise UsageError(f"learner.weights needs one number for each of the {len(self.features)} features, or none")


@dataclass(frozen=True)
class Linking:
    #: Among the accepted candidates, the most confident or the closest.
    choose: str = "best"
    #: Accept what the learner labels coreferent, or what passes thresholds that training tunes.
    accept: str = "label"
    #: Give a pronoun with no antecedent the closest subject, or else the least confident rejection.
    pronoun_fallback: bool = False
    #: Keep a coordination apart from its first conjunct and a noun object from its subject. Join a repeated name to
    #: its last mention whenever that pair wins its vote.
    constraints: bool = False
    #: Write unlinked mentions: always, never, or as the training corpus does.
    singletons: str = "always"

    def __post_init__(self) -> None:
        _one_of("linking.choose", self.choose, ("best", "closest"))
        _one_of("linking.accept", self.accept, ("label", "tuned"))
        _one_of("linking.singletons", self.singletons, ("always", "never", "learned"))


@dataclass(frozen=True)
class Projection:
    #: In Setting 2, weigh the English chains against the source side's own evidence. Else just carry them back.
    combine: bool = True
    #: How far the English chains move a link's log-odds: between nouns and names, and with a pronoun.
    english_weight: float = 0.5
    pronoun_weight: float = 0.2
    #: The least score for a link from a pronoun, a name and a noun.
    thresholds: tuple[float, ...] = (0.1, 0.3, 0.5)

    def __post_init__(self) -> None:
        if len(self.thresholds) != 3:
            raise UsageError("projection.thresholds needs three numbers: for pronouns, names and nouns")
        _within("projection.english_weight", self.english_weight, 0, 20)
        _within("projection.pronoun_weight", self.pronoun_weight, 0, 20)


@dataclass(frozen=True)
class Config:
    name: str = ""
    markables: Markables = field(default_factory=Markables)
    pairing: Pairing = field(default_factory=Pairing)
    helper: Helper = field(default_factory=Helper)
    learner: Learner = field(default_factory=Learner)
    linking: Linking = field(default_factory=Linking)
    projection: Projection = field(default_factory=Projection)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def with_values(self, values: Mapping[str, Any]) -> "Config":
        """Keys are `section.setting`, or the setting alone where only one section has it."""
        data = self.as_dict()
        for key, value in values.items():
            section, name = full_key(key).split(".")
            data[section][name] = value
        if {"learner.weighting"} == {full_key(key) for key in values} & {"learner.weighting", "learner.weights"}:
            data["learner"]["weights"] = ()  # given weights would silently overrule the weighting that was asked for
        return config_from(data)


def full_key(key: str) -> str:
    keys = [f"{s.name}.{f.name}" for s in fields(Config) if is_dataclass(s.type) for f in fields(s.type)]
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


def _build(kind: Any, value: Any, where: str) -> Any:
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        types = {f.name: f.type for f in fields(kind)}
        if unknown := value.keys() - types.keys():
            raise UsageError(f"unknown setting '{where}{min(unknown)}'; choose from {', '.join(types)}")
        return kind(**{name: _build(types[name], item, f"{where}{name}.") for name, item in value.items()})
    if get_origin(kind) is tuple and isinstance(value, list | tuple):
        return tuple(_build(get_args(kind)[0], item, where) for item in value)
    if type(value) is kind or (kind is float and type(value) is int):
        return kind(value)
    expected = {int: "a whole number", float: "a number", bool: "true or false", str: "a string"}
    shape = "a list" if get_origin(kind) else expected.get(kind, "a table")
    raise UsageError(f"{where.rstrip('.')} must be {shape}, not {value!r}")


def config_from(data: Mapping[str, Any]) -> Config:
    config: Config = _build(Config, data, "")
    if not config.learner.features:
        raise UsageError("learner.features is empty; list at least one feature")
    return config


def load_config(name: str) -> Config:
    """A shipped configuration by name, or a file."""
    known = {path.stem: path for path in sorted(shipped("configs").glob("*.toml"))}
    path = Path(name) if Path(name).is_file() else known.get(name.removeprefix("configs/").removesuffix(".toml"))
    if path is None:
        raise UsageError(f"no configuration '{name}'; give a file, or choose from {', '.join(known)}")
    try:
        return replace(config_from(tomllib.loads(read_text(path))), name=path.stem)
    except (tomllib.TOMLDecodeError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None

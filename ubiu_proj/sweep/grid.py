"""The settings that a sweep tries, and the data that it tries them on."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.configuration.learner import VECTOR_METRICS
from ubiu_proj.configuration.loading import full_key, parse_settings, parse_value, with_values
from ubiu_proj.configuration.settings import Config
from ubiu_proj.formats import read_corpus
from ubiu_proj.language.module import Language, language_code, load_language
from ubiu_proj.parsing.inputs import split_file
from ubiu_proj.text.document import Document


@dataclass
class Setting:
    values: dict[str, Any]
    config: Config


@dataclass
class Split:
    """A corpus's training and test documents. Cross-validation makes several of one corpus."""

    corpus: str
    language: Language
    train: list[Document]
    test: list[Document]


def parse_axes(axes: Sequence[str]) -> dict[str, list[Any]]:
    """From `k=1,3,5`. Values that hold commas go in a TOML list: `metric=["O:N3,4", "M"]`."""
    grid = {}
    for key, given in parse_settings(axes).items():
        values = [parse_value(part.strip()) for part in given.split(",")] if isinstance(given, str) else given
        values = values if isinstance(values, list) else [values]
        if not values:
            raise UsageError(f"'{key}' has no values to try")
        grid[full_key(key)] = [value for n, value in enumerate(values) if value not in values[:n]]
    return grid


def default_axes(config: Config) -> dict[str, list[Any]]:
    k = config.learner.k
    if config.learner.kind == "vectors":
        return {"learner.k": sorted({max(1, k // 2), k, 2 * k}), "learner.metric": list(VECTOR_METRICS)}
    if config.learner.weights:
        return {"learner.k": sorted({max(1, k // 2), k, 2 * k}), "learner.metric": ["O", "M", "J"]}
    return {"learner.k": [1, 3, 5], "learner.metric": ["O", "M", "J"], "learner.weighting": ["none", "gr", "ig"]}


def settings_of(config: Config, axes: Mapping[str, Sequence[Any]]) -> list[Setting]:
    settings = []
    for combination in itertools.product(*axes.values()):
        values = dict(zip(axes, combination, strict=True))
        applied = dict(values)
        # A bare metric replaces the general one, so numeric features stay numeric.
        if re.fullmatch("[A-Z]+", str(values.get("learner.metric"))):
            applied["learner.metric"] = re.sub("^[A-Z]+", values["learner.metric"], config.learner.metric)
        settings.append(Setting(values, with_values(config, applied)))
    return settings


def load_splits(folders: Sequence[str], langs: Sequence[str], folds: int | None) -> list[Split]:
    if len(langs) not in (0, 1, len(folders)):
        raise UsageError(f"give one --lang for all {len(folders)} corpora, or one for each in the same order")
    names = [Path(folder).resolve().name for folder in folders]
    splits = []
    for index, folder in enumerate(folders):
        name = names[index] if names.count(names[index]) == 1 else folder
        language = load_language(langs[index % len(langs)] if langs else language_code(names[index]))
        train, dev = split_file(folder, "train"), split_file(folder, "dev")
        if folds:
            documents = read_corpus([train or folder])
            if len(documents) < folds:
                raise UbiuError(f"{folder}: {len(documents)} documents cannot make {folds} folds; lower --folds")
            for fold in range(folds):
                rest = [document for number, document in enumerate(documents) if number % folds != fold]
                splits.append(Split(name, language, rest, documents[fold::folds]))
        elif train and dev:
            splits.append(Split(name, language, read_corpus([train]), read_corpus([dev])))
        else:
            raise UbiuError(f"{folder}: expected a folder with train and dev files; or cross-validate with --folds")
    return splits

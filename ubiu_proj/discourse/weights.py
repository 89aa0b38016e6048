"""The learned part of the step: named tables, each with a weight for every kind of evidence that a decision has."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ubiu_proj.base.columns import Array, Probabilities

Tables = Mapping[str, Mapping[str, float]]
#: By name, values of one shape, with an entry for each choice.
Evidence = Mapping[str, Array]
TABLES = Path(__file__).with_name("tables")


@cache
def shipped_tables(tier: str) -> Tables:
    """For a model that has no tables: those of `fast` or of `reader`. benchmarks/speakers.py fits them."""
    return tomllib.loads((TABLES / f"{tier}.toml").read_text("utf-8"))


def chances_of(odds: Array) -> Probabilities:
    """From (rows, choices) log-odds, where choosing none has 0."""
    return np.exp(odds - np.logaddexp.reduce(odds, 1, keepdims=True, initial=0))


class Weights:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables

    def score(self, table: str, evidence: Evidence, about: object) -> Array:
        """Log-odds. `about` tells what is being decided, so that a trainer can look up the answer."""
        weights = self.tables[table]
        return np.asarray(sum(weights.get(name, 0.0) * values for name, values in evidence.items()), float)

"""From the evidence for a meaning to the probability that it is right: a logistic model over the links' confidences.

`benchmarks/rewriting.py --refit` writes its weights.
"""

import math
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.toml")
BIAS = "bias"


@cache
def weights() -> dict[str, float]:
    return tomllib.loads(WEIGHTS.read_text("utf-8"))


def confidence(evidence: Mapping[str, float]) -> float:
    known = weights()
    score = known[BIAS] + sum(known[name] * value for name, value in evidence.items())
    return round(1 / (1 + math.exp(-score)), 3)

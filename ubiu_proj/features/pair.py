"""Features of a candidate antecedent and an anaphor.

A name is a function of `likeness` or `placing`, or a mention feature behind one of these prefixes:

- `antecedent.` and `anaphor.`: the value of that mention;
- `both.`: the two values joined;
- `same.`: C where they are equal, I where they differ, and NA where one is unknown.

`a+b` joins two features. In the papers' terms the antecedent is m_j and the anaphor m_k.
"""

import numpy as np

from ubiu_proj.base.columns import Array, Column, Mask, Symbols, as_symbols, joined
from ubiu_proj.base.errors import UsageError
from ubiu_proj.features.mention import mention_feature, numbers
from ubiu_proj.features.registry import PAIR, banded
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.text.words import UNKNOWN

_UNKNOWN_VALUES = frozenset((UNKNOWN, "", "_", "NA"))


def pair_feature(pairs: Pairs, name: str) -> Column:
    if name in pairs.learned:
        return pairs.learned[name]
    if name in PAIR:
        return PAIR[name](pairs)
    if "+" in name:
        left, _, right = name.partition("+")
        return joined(as_symbols(pair_feature(pairs, left)), as_symbols(pair_feature(pairs, right)))
    prefix, _, rest = name.partition(".")
    if prefix in ("antecedent", "anaphor"):
        return mention_feature(pairs.mentions, rest)[getattr(pairs, prefix)]
    if prefix == "both":
        return pair_feature(pairs, f"antecedent.{rest}+anaphor.{rest}")
    if prefix == "same":
        return verdict(*agreement(pairs, rest))
    raise UsageError(f"unknown feature '{name}', or one that needs the helper; see docs/features.md")


def known_values(column: Column) -> Array:
    """The values as numbers, with 0 for an unknown one."""
    if isinstance(column, Symbols):
        return np.where(column.is_in(_UNKNOWN_VALUES), 0, column.codes + 1)
    return column + np.int8(1) if column.dtype == bool else column


def agreement(pairs: Pairs, name: str) -> tuple[Array, Array]:
    """Whether the two values are known to be equal, and whether they are known to differ."""
    if name not in pairs.agreements:
        values = known_values(mention_feature(pairs.mentions, name))
        earlier, later = values.take(pairs.antecedent), values.take(pairs.anaphor)
        known = (earlier != 0) & (later != 0)
        pairs.agreements[name] = known & (earlier == later), known & (earlier != later)
    return pairs.agreements[name]


def differ(pairs: Pairs, name: str) -> Mask:
    return agreement(pairs, name)[1]


def verdict(compatible: Mask, incompatible: Array | None = None) -> Symbols:
    """C for compatible, I for incompatible, and NA for neither."""
    incompatible = ~compatible if incompatible is None else incompatible & ~compatible
    return Symbols(compatible + np.int32(2) * incompatible, ["NA", "C", "I"])


def both(pairs: Pairs, name: str) -> tuple[Array, Array]:
    column = numbers(pairs.mentions, name)
    return column.take(pairs.antecedent), column.take(pairs.anaphor)


def rank_among(pairs: Pairs, counted: Mask) -> Array:
    """How many closer candidates of the same anaphor are counted."""
    before: Array = np.cumsum(counted) - counted
    return banded(before - before[pairs.closest])

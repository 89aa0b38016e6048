"""Features by name, over tables of mentions, pairs and span edges."""

import re
from collections.abc import Iterable

from ubiu_proj.base.columns import Column
from ubiu_proj.features import grammar, likeness, meaning, placing  # noqa: F401 (importing them registers their features)
from ubiu_proj.features.edge import edge_feature
from ubiu_proj.features.mention import mention_feature
from ubiu_proj.features.pair import pair_feature
from ubiu_proj.mentions.tables import Edges, Mentions, Pairs

Table = Mentions | Pairs | Edges
_HOLDS_A_WORD = re.compile(
    r"(?<![\w.])(?!same\.)([\w.]+\.)?(form|word|lemma|stem|ending|suffix|nominative|xpos|feats|context|possessor|last_name)\b"
)


def feature(table: Table, name: str) -> Column:
    if isinstance(table, Mentions):
        return mention_feature(table, name)
    return pair_feature(table, name) if isinstance(table, Pairs) else edge_feature(table, name)


def holds_words(name: str) -> bool:
    """Whether the feature's values belong to one language."""
    return bool(_HOLDS_A_WORD.search(name))


def usable(names: Iterable[str], words: bool) -> list[str]:
    return [name for name in names if words or not holds_words(name)]

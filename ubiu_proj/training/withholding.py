"""Keeping a user's rare words, numbers and addresses out of the examples that a model learns."""

from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from ubiu_proj.base.columns import Symbols, row_keys
from ubiu_proj.features import holds_words
from ubiu_proj.memory.examples import Examples, select
from ubiu_proj.memory.instances import Instances
from ubiu_proj.mentions.tables import Pairs

#: It stands for a withheld value, and heads no mention of any text.
WITHHELD = "…"
#: A value is common if the examples of so many training documents have it.
_COMMON_IN = 3


def without_rare_words(examples: Examples, memory: Examples, features: Sequence[str], pairs: Pairs) -> Examples:
    """Only what is common in the model's training stays. A withheld head is known by its place in its sentence."""
    trained = memory.origin["learned"].equals("")
    documents = memory.origin["document"].codes[trained]

    def withheld(column: Symbols, known: Symbols) -> Symbols:
        values = known.codes[trained]
        once_a_document = np.unique(row_keys([values, documents], len(values)), return_index=True)[1]
        common = set(compress(known.names, np.bincount(values[once_a_document]) >= _COMMON_IN))
        return column.map(lambda value: value if value in common and not any(map(str.isdigit, value)) else WITHHELD)

    columns = [
        withheld(column, known) if holds_words(name) else column
        for name, column, known in zip(features, examples.instances.columns, memory.instances.columns, strict=True)
    ]
    origin, ids = dict(examples.origin), Symbols.of(chain.from_iterable(d.id for d in pairs.mentions.batch.documents))
    for role, heads in zip(("antecedent", "anaphor"), pairs.heads, strict=True):
        origin[f"{role}_word"] = words = withheld(origin[f"{role}_word"], memory.origin[f"{role}_word"])
        origin[f"{role}_id"] = ids[heads].where(words.equals(WITHHELD), "")
    return select(Examples(Instances(columns, examples.instances.labels), origin, examples.keys), slice(None))

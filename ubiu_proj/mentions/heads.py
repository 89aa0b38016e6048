"""The heads of mentions that the language module proposes."""

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UsageError
from ubiu_proj.mentions.tables import Mentions
from ubiu_proj.text.batch import Batch


def propose_heads(batch: Batch, flag: str, coordinations: bool) -> Mentions:
    if flag not in batch.languages[0].flags:
        raise UsageError(f"markables.heads is '{flag}'; give a flag of the language module, such as head or candidate")
    heads = batch.flag(flag)
    groups = heads & (first_conjunct(batch) >= 0) & ~batch.flag("verb") & coordinations
    head, is_single = np.stack([groups, heads], 1).nonzero()
    return Mentions(batch, np.ascontiguousarray(head), is_single == 0)


def first_conjunct(batch: Batch) -> Array:
    return batch.first_child(batch.flag("conjunct") & ~batch.flag("verb"))

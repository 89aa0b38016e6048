"""The test of what corrections teach: it must win on learned documents that it was not fitted to."""

import numpy as np

from ubiu_proj.base.columns import Array

_FOLDS = 3


def held_out_folds(documents: int) -> list[Array]:
    """For each fold, whether each document is held out. One document alone gives no fold."""
    folds = min(_FOLDS, documents) if documents > 1 else 0
    return [np.arange(documents) % _FOLDS == fold for fold in range(folds)]


def is_clear_gain(gains: Array) -> bool:
    """Whether their mean is above its standard error."""
    return len(gains) > 1 and gains.mean() > gains.std(ddof=1) / np.sqrt(len(gains))

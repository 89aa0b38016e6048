"""Bootstrap intervals. Documents are resampled, and all systems see the same resamples, so differences are paired."""

from collections.abc import Sequence

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.evaluation.metrics import conll_f1

RESAMPLES = 1000


def resampled_scores(counts: Sequence[Array], seed: int = 0) -> Array:
    """The CoNLL score of each system in each resample, from the systems' counts by document."""
    documents = len(counts[0])
    times = np.random.default_rng(seed).multinomial(documents, np.full(documents, 1 / documents), RESAMPLES)
    return np.array([conll_f1(np.tensordot(times, of_system, 1)) for of_system in counts])


def interval(samples: Array) -> list[float]:
    """The central 95%."""
    return np.percentile(samples, [2.5, 97.5]).tolist()


def paired_difference(first: Array, second: Array) -> dict[str, object]:
    """The second system's CoNLL score less the first's, with its interval and a two-sided p-value."""
    samples = np.diff(resampled_scores([first, second]), axis=0)[0]
    tail = min(np.count_nonzero(samples <= 0), np.count_nonzero(samples >= 0))
    return {
        "difference": float(conll_f1(second.sum(0)) - conll_f1(first.sum(0))),
        "interval": interval(samples),
        # One document has only one resample, which is no evidence.
        "p": min(1.0, 2 * (int(tail) + 1) / (RESAMPLES + 1)) if len(first) > 1 else 1.0,
        "documents": len(first),
    }

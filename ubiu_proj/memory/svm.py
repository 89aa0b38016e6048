"""A linear SVM over one-hot features, trained by scikit-learn and kept as plain weights."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.memory.instances import Instances, Verdicts


@dataclass
class LinearSvm:
    classes: list[str]
    #: For each feature, its values and their weights.
    values: list[list[str]]
    weights: list[Array]
    bias: float

    def classify(self, columns: Sequence[Symbols]) -> Verdicts:
        margin = np.full(len(columns[0]), self.bias)
        for column, values, weights in zip(columns, self.values, self.weights, strict=True):
            table = dict(zip(values, weights.tolist(), strict=True))
            margin += np.array([table.get(name, 0.0) for name in column.names])[column.codes]
        share = (1 + np.tanh(margin)) / 2
        labels = Symbols((margin > 0).astype(np.int32), self.classes)
        return Verdicts(labels, np.stack([1 - share, share], 1), np.abs(margin))


def train_svm(instances: Instances) -> LinearSvm:
    """`instances` must have two classes."""
    from scipy.sparse import csr_matrix
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    instances = instances.compact()
    width = len(instances.columns)
    starts = np.cumsum([0, *(len(column.names) for column in instances.columns)]).astype(np.int32)
    cells = (np.stack([column.codes for column in instances.columns], 1) + starts[:-1]).ravel()
    matrix = csr_matrix((np.ones(len(cells)), cells, np.arange(0, len(cells) + 1, width, dtype=np.int32)))
    # SVM-light's default cost is one over the mean squared length of the vectors.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = LinearSVC(loss="hinge", C=1 / width, tol=0.01, random_state=0).fit(matrix, instances.labels.codes)
    weights = np.split(svm.coef_[0].astype(np.float32), starts[1:-1])
    return LinearSvm(instances.labels.names, [c.names for c in instances.columns], weights, float(svm.intercept_[0]))

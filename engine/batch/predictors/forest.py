"""A random forest that scikit-learn grows and plain Python reads.

Jobs arrive one at a time, and scikit-learn takes a millisecond to answer for one row. Walking the
same trees as lists takes a hundredth of that.
"""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

TREES = 8
DEPTH = 10
LEAF = 5  # the fewest jobs in a leaf


class Forest:
    def __init__(self, features: NDArray[np.float64], labels: NDArray[np.intp], seed: int) -> None:
        from sklearn.ensemble import RandomForestClassifier

        self.model = RandomForestClassifier(
            TREES, max_depth=DEPTH, min_samples_leaf=LEAF, random_state=seed
        ).fit(features, labels)
        self._labels: list[int] = self.model.classes_.tolist()
        self._trees = [
            (
                tree.feature.tolist(),
                tree.threshold.tolist(),
                tree.children_left.tolist(),
                tree.children_right.tolist(),
                tree.value[:, 0].tolist(),
            )
            for tree in (each.tree_ for each in self.model.estimators_)
        ]

    def classify(self, features: Sequence[float]) -> int:
        row = array("f", features).tolist()  # the trees were grown in single precision
        leaves = []
        for feature, threshold, left, right, shares in self._trees:
            node = 0
            while (tested := feature[node]) >= 0:
                node = left[node] if row[tested] <= threshold[node] else right[node]
            leaves.append(shares[node])
        votes = list(map(sum, zip(*leaves, strict=True)))
        return self._labels[votes.index(max(votes))]

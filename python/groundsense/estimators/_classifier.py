"""The ten classifiers, and `auto`."""

import json
import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state

from .._native import FittedClassifier
from ._inputs import HasFitted, group_numbers, labels, rows, threads

_COUNTS = ("n_neighbors", "hidden_layer_sizes", "max_iter", "n_estimators", "max_depth")
_AMOUNTS = ("C", "gamma", "sigma", "dropout", "learning_rate", "shrinkage")


class Classifier(HasFitted, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One of groundsense's classifiers, with its search and calibration.

    A parameter that is None is searched for on held-out folds, or has its usual value. A classifier ignores those
    that it does not have, so one grid can span several names.

    Parameters
    ----------
    name : str
        "knn", "pnn", "mlp", "svm", "svm-knn", "naive-bayes", "lda", "qda", "logistic" or "boosted". "auto" tries
        svm, mlp, boosted and lda, and blends those that help.
    C : float
        svm, svm-knn: the cost of a mistake. logistic: the inverse of the penalty.
    gamma : float
        svm, svm-knn: the kernel is exp(-gamma * squared distance). With 0, svm is linear.
    n_neighbors : int
        Of knn and svm-knn.
    sigma : float
        pnn: the width of the kernel.
    hidden_layer_sizes : int, or a sequence of one
        mlp: the units in its one hidden layer.
    dropout : float
        mlp: the share of inputs that each step hides.
    max_iter : int
        mlp, logistic: the number of epochs.
    learning_rate : float
        mlp, logistic: Adam's peak rate. boosted: the weight of each tree.
    n_estimators, max_depth : int
        boosted: the number of trees, each of which scores all classes, and their depth.
    shrinkage : float
        lda, qda, naive-bayes: how far the variances move toward their mean, from 0 to 1.
    calibrate : bool
        Whether to calibrate the probabilities on held-out folds, which takes five more fits. "auto" always does.
    scale : bool
        Whether to standardise the features first, and stress those that tell the classes apart.
    n_jobs : int
        Threads. None is one for each core. No result depends on it.
    random_state : int or RandomState
        None is the seed 0, so fits repeat.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of `predict_proba`'s columns.
    chosen_ : dict
        The parameters of each classifier that has a say, by its name.
    n_iter_ : int
        The epochs or trees that were fitted; else 1.
    """

    def __init__(
        self,
        name: str = "auto",
        *,
        C: float | None = None,
        gamma: float | None = None,
        n_neighbors: int | None = None,
        sigma: float | None = None,
        hidden_layer_sizes: int | Sequence[int] | None = None,
        dropout: float | None = None,
        max_iter: int | None = None,
        learning_rate: float | None = None,
        n_estimators: int | None = None,
        max_depth: int | None = None,
        shrinkage: float | None = None,
        calibrate: bool = True,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.name = name
        self.C = C
        self.gamma = gamma
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.hidden_layer_sizes = hidden_layer_sizes
        self.dropout = dropout
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.shrinkage = shrinkage
        self.calibrate = calibrate
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _given(self) -> str:
        given: dict[str, float] = {}
        for name in _COUNTS + _AMOUNTS:
            if (value := getattr(self, name)) is None:
                continue
            if name == "hidden_layer_sizes" and np.shape(value) == (1,):
                value = value[0]
            if not isinstance(value, Integral if name in _COUNTS else Real) or not 0 <= float(value) < math.inf:
                kind = "one whole number" if name in _COUNTS else "a number"
                raise ValueError(f"{name} must be None or {kind} that is not negative, and is {value!r}")
            given[name] = min(int(value), 2**63) if isinstance(value, Integral) else float(value)
        return json.dumps(given)

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, Integral):
            return int(self.random_state or 0) % 2**64
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def fit(self, X: Any, y: Any, groups: Any = None) -> "Classifier":
        """Train on the rows of `X`. Rows of equal `groups`, such as one recording's, are held out together.

        Without groups, each class is held out in blocks of neighbouring rows.
        """
        self.__dict__.pop("_fitted", None)
        X = rows(self, X, fitting=True)
        classes, numbers = labels(y)
        options = (self.name, self._given(), bool(self.calibrate), bool(self.scale), self._seed())
        self._fitted = FittedClassifier.fit(X, numbers, group_numbers(groups), options, threads(self.n_jobs))
        chosen, self.n_iter_ = self._fitted.summary()
        self.classes_, self.chosen_ = classes, dict(chosen)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability of each of `classes_`."""
        X = rows(self, X, fitting=False)
        return self._fitted.probabilities(X, threads(self.n_jobs))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(1)
        answers: NDArray[Any] = self.classes_[likeliest]
        return answers

"""The adaptive Bayes filter, around anything that gives probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from .._native import FittedFilter, folds
from ._inputs import HasFitted, group_numbers, labels


def _floats(values: Any) -> NDArray[np.float64]:
    if hasattr(values, "detach"):  # a PyTorch tensor, on any device
        values = values.detach().cpu().double()
    return np.asarray(values, dtype=np.float64)


class BayesFilter(HasFitted, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Steadies a classifier's answers over rows in time order, and still follows a change of class quickly.

    Parameters
    ----------
    estimator : classifier, callable or None
        A scikit-learn classifier or pipeline is cloned and trained, and the filter is tuned on its held-out
        probabilities. One that is trained already goes in `sklearn.frozen.FrozenEstimator`. A callable, such as a
        PyTorch model that ends in a softmax, is given `X` and returns probabilities. With None, `X` holds the
        probabilities. In these three cases, fit the filter on rows that the model was not trained on.
    overlap : float
        How many windows hold each sample: the window's length over the hop.
    classes : sequence
        The label of each column of a callable's or bare probabilities. None is the sorted labels of `y`, or the
        columns' numbers.
    stay : (float, float)
        Bounds on the chance of staying in a class. None is tuned.
    factor : float
        What that chance is multiplied by when a row agrees with the belief, and divided by when not. None is tuned.
    preset : "paper"
        Tunes as Komma and Zell do: only `stay` and `factor`, and for accuracy alone.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of `predict_proba`'s columns.
    estimator_
        What gives the probabilities.
    stay_, factor_
        The values in use.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        overlap: float = 1.0,
        classes: Sequence[Any] | None = None,
        stay: tuple[float, float] | None = None,
        factor: float | None = None,
        preset: str | None = None,
    ) -> None:
        self.estimator = estimator
        self.overlap = overlap
        self.classes = classes
        self.stay = stay
        self.factor = factor
        self.preset = preset

    def _probabilities(self, X: Any) -> NDArray[np.float64]:
        ask = getattr(self.estimator_, "predict_proba", self.estimator_)
        probabilities = _floats(X if ask is None else ask(X))
        if probabilities.ndim != 2:
            raise ValueError(f"probabilities must have the shape (rows, classes), and have {probabilities.shape}")
        return probabilities

    def _trained(self, X: Any, y: Any, groups: Any) -> Any:
        fresh = clone(self.estimator)
        if groups is not None and has_fit_parameter(fresh, "groups"):
            return fresh.fit(X, y, groups=groups)
        return fresh.fit(X, y)

    def _hold_out(self, X: Any, y: NDArray[Any], fold: Any, groups: Any, probabilities: NDArray[np.float64]) -> None:
        """Replace each row's probabilities by those of a twin that never saw its fold, where there can be one."""
        (X,) = indexable(X)
        for held in np.unique(fold):
            rest, own = np.flatnonzero(fold != held), np.flatnonzero(fold == held)
            if len(np.unique(y[rest])) == len(np.unique(y)):
                twin = self._trained(_safe_indexing(X, rest), y[rest], None if groups is None else groups[rest])
                probabilities[own] = twin.predict_proba(_safe_indexing(X, own))

    def _columns(self, named: NDArray[Any], count: int) -> NDArray[Any]:
        """The label of each column of the probabilities, where `y` has the `named` ones."""
        known = getattr(self.estimator_, "classes_", self.classes)
        classes = np.asarray(known if known is not None else named if len(named) == count else range(count))
        if len(classes) != count or not set(named.tolist()) <= set(classes.tolist()):
            raise ValueError(f"the {count} columns of probabilities do not match the labels; `classes` names them")
        return classes

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> "BayesFilter":
        """Train the estimator, and tune the filter, on rows in time order.

        Each run of equal `groups` is a recording. If the class hardly ever changes within them, the filter is tuned
        on splices of them. With a callable or bare probabilities, `y` may be None, which keeps the usual settings.
        """
        self.__dict__.pop("_fitted", None)
        learns, groups = hasattr(self.estimator, "fit"), group_numbers(groups)
        named, numbers = labels(y) if learns or y is not None else (np.array([]), None)
        self.estimator_ = self._trained(X, named[numbers], groups) if learns else self.estimator
        probabilities = self._probabilities(X)
        # A frozen estimator is its own clone.
        if numbers is not None and self.estimator_ is not self.estimator:
            self._hold_out(X, named[numbers], folds(numbers, groups), groups, probabilities)
        self.classes_ = self._columns(named, probabilities.shape[1])
        if numbers is not None:
            numbers = np.array([self.classes_.tolist().index(label) for label in named.tolist()], np.uint32)[numbers]
        tuning = (self.overlap, self.preset)
        self._fitted = FittedFilter.fit(probabilities, numbers, groups, tuning, self.stay, self.factor)
        self.stay_, self.factor_ = self._fitted.settings()
        return self

    def predict_proba(self, X: Any, groups: Any = None) -> NDArray[np.float64]:
        """The belief in each of `classes_` after each row. It starts afresh at each run of equal `groups`."""
        check_is_fitted(self)
        return self._fitted.run(self._probabilities(X), group_numbers(groups), None)[0]

    def predict(self, X: Any, groups: Any = None) -> NDArray[Any]:
        """The likeliest class after each row."""
        likeliest = self.predict_proba(X, groups).argmax(1)
        answers: NDArray[Any] = self.classes_[likeliest]
        return answers

    def stream(self) -> "FilterStream":
        """A new stream, which takes rows as they arrive."""
        check_is_fitted(self)
        return FilterStream(self)

    @property
    def n_features_in_(self) -> int:
        """The estimator's."""
        return int(self.estimator_.n_features_in_)

    @property
    def feature_names_in_(self) -> Any:
        """The estimator's."""
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags


class FilterStream:
    """A filter's belief about one stream. However its rows are cut up, it answers as `predict_proba` does."""

    def __init__(self, fitted: BayesFilter) -> None:
        self._filter = fitted
        self._memory: tuple[list[float], float] | None = None

    def push(self, X: Any) -> NDArray[np.float64]:
        """Take the next rows, as the filter's `predict_proba` would, and give the belief after each."""
        beliefs, self._memory = self._filter._fitted.run(self._filter._probabilities(X), None, self._memory)
        return beliefs

    def step(self, row: Any) -> NDArray[np.float64]:
        """Take one row, and give the belief in each class."""
        belief: NDArray[np.float64] = self.push(row[None] if hasattr(row, "detach") else np.asarray(row)[None])[0]
        return belief

    def reset(self) -> None:
        """Forget the rows so far, as after a gap."""
        self._memory = None

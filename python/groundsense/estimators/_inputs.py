"""What users pass, as the arrays and numbers that the native half takes."""

import operator
from typing import Any

import numpy as np
import pandas
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
MOST_THREADS = 256


def rows(estimator: Any, X: Any, *, fitting: bool) -> NDArray[Any]:
    """`X` as a matrix of floats, with scikit-learn's checks. The native half checks the values as it reads them."""
    # Those checks take far longer than a query, and a plain matrix needs none of them.
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype in FLOATS and X.size:
        known = estimator.__dict__
        if fitting:
            known.pop("feature_names_in_", None)
            known["n_features_in_"] = X.shape[1]
            return X
        if "_fitted" in known and known["n_features_in_"] == X.shape[1] and "feature_names_in_" not in known:
            return X
    if not fitting:
        check_is_fitted(estimator)
    checked: NDArray[Any] = validate_data(estimator, X, reset=fitting, dtype=FLOATS, ensure_all_finite=False)
    return checked


def labels(y: Any) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The sorted classes, and each row's place among them."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuU"):
        y = column_or_1d(y, warn=True)
        if pandas.isna(y).any() or (y.dtype.kind == "f" and np.isinf(y).any()):
            raise ValueError("y has missing labels, NaN or infinity")
        check_classification_targets(y)
    # Classes that are already counted from zero need no sorting.
    if y.dtype.kind == "i" and y.size and y.min() == 0 and y.max() < y.size and (counts := np.bincount(y)).all():
        return np.arange(len(counts), dtype=y.dtype), y.astype(np.uint32)
    classes = np.unique(y)
    return classes, classes.searchsorted(y).astype(np.uint32)


def group_numbers(groups: Any) -> NDArray[np.uint32] | None:
    """Each row's group, counted from zero."""
    if groups is None:
        return None
    numbers: NDArray[np.intp] = pandas.factorize(column_or_1d(groups))[0]
    if (numbers < 0).any():
        raise ValueError(f"groups has missing values, first in row {numbers.argmin()}")
    return numbers.astype(np.uint32)


def threads(n_jobs: int | None) -> int | None:
    """The size of the pool. None leaves it to the native half."""
    if n_jobs is None:
        return None
    return min(n_jobs if n_jobs > 0 else operator.index(effective_n_jobs(n_jobs)), MOST_THREADS)


class HasFitted:
    """Tells scikit-learn that an estimator is fitted only once its native half is."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

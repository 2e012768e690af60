"""The features of vibration and of sound."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._native import FittedSound, FittedVibration
from ._inputs import HasFitted, rows, threads


class _Features(HasFitted, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    _fitted: FittedVibration | FittedSound
    n_jobs: int | None

    def _transform(self, X: Any) -> NDArray[np.float32]:
        X = rows(self, X, fitting=False)
        return self._fitted.transform(X, threads(self.n_jobs))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The name of each column that `transform` gives."""
        check_is_fitted(self)
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # refuses names other than the input's
        return np.array(self._fitted.names(), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _flat(X: Any) -> tuple[Any, int | None]:
    """Windows as rows, and their number of channels if their shape tells it."""
    if isinstance(X, (list, tuple)):
        X = np.asarray(X)
    if len(getattr(X, "shape", ())) != 3:
        return X, None
    count, samples, channels = X.shape
    return np.asarray(X).reshape(count, samples * channels), channels


class VibrationFeatures(_Features):
    """The features that a terrain model takes from a window of vibration.

    Windows have the shape (n, samples, channels), or are flattened from it to (n, samples * channels).

    Parameters
    ----------
    rate : float
        Samples a second. It gives the bands in the features' names their frequencies.
    channels : sequence of str, or int
        The channels' names, as in a recording's header: "ax" to "az" in m/s², "wx" to "wz" in rad/s, slow ones such
        as "speed", and any others. With the axes named, a tilted mount is undone. A number stands for so many
        nameless channels. None takes it from the windows' shape, and is 1 for flat ones.
    preset : "paper"
        The FFT amplitudes of each channel, as Komma and Zell take them of one.
    n_jobs : int
        Threads. None is one for each core.
    """

    def __init__(
        self,
        rate: float = 100.0,
        channels: Sequence[str] | int | None = None,
        preset: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.rate = rate
        self.channels = channels
        self.preset = preset
        self.n_jobs = n_jobs

    def _check_channels(self, found: int | None) -> None:
        if found not in (None, self.n_channels_):
            raise ValueError(f"X must have the shape (n, samples, {self.n_channels_}), and its last size is {found}")

    def fit(self, X: Any, y: Any = None) -> "VibrationFeatures":
        """Learn the windows' length, where gravity points, and how large the slow channels are."""
        self.__dict__.pop("_fitted", None)
        X, found = _flat(X)
        X = rows(self, X, fitting=True)
        names: Any = (found or 1) if self.channels is None else self.channels
        if isinstance(names, Integral):
            if not 0 < int(names) <= X.shape[1]:
                raise ValueError(f"channels is {names}, and a window has {X.shape[1]} values")
            names = [f"channel{at}" for at in range(int(names))]
        names = [names] if isinstance(names, str) else list(names)
        self.n_channels_ = len(names)
        self._check_channels(found)
        self._fitted = FittedVibration.fit(X, names, self.rate, self.preset)
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """A row of features for each window."""
        X, found = _flat(X)
        if hasattr(self, "_fitted"):
            self._check_channels(found)
        return self._transform(X)


def _full_scale(X: Any) -> Any:
    """Whole-numbered samples, as a WAV file holds them, from -1 to 1."""
    if isinstance(X, np.ndarray) and X.dtype in (np.int16, np.int32):
        return np.divide(X, 2.0 ** (8 * X.itemsize - 1), dtype=np.float32)
    return X


class SoundFeatures(_Features):
    """The features that a vehicle model takes from the loudest three seconds of a clip.

    Clips have one channel and the shape (n, samples). Arrays of int16 or int32 are taken as PCM.

    Parameters
    ----------
    rate : int
        Samples a second, from 4,000 to 768,000.
    preset : "paper"
        Starzacher and Rinner's six features, of the loudest four seconds. Unlike the others, they depend on gain.
    n_jobs : int
        Threads. None is one for each core.
    """

    def __init__(self, rate: int = 16_000, preset: str | None = None, n_jobs: int | None = None) -> None:
        self.rate = rate
        self.preset = preset
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "SoundFeatures":
        """Check the clips, and note their length."""
        self.__dict__.pop("_fitted", None)
        self._fitted = FittedSound.fit(rows(self, _full_scale(X), fitting=True), self.rate, self.preset)
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """A row of features for each clip."""
        return self._transform(_full_scale(X))

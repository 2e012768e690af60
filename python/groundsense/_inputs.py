"""Arrays and frames in the plain shapes that the native half copies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Table = list[tuple[str, object]]

_ENCODINGS = {"uint8": "u8", "int16": "s16le", "int32": "s32le", "float32": "f32le", "float64": "f64le"}
_MOST_CHANNELS = 64


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") or bool(getattr(getattr(value, "dtype", None), "names", None))


def numbers(value: object, name: str) -> NDArray[Any]:
    """An array of real numbers, in which what was masked is NaN."""
    array = np.asarray(value)
    if array.dtype.kind not in "fiub" or array.ndim == 0:
        raise TypeError(f"{name} must be a path, a data frame or an array of numbers, not {type(value).__name__}")
    return np.where(np.ma.getmaskarray(value), np.nan, array) if np.ma.is_masked(value) else array  # type: ignore


def plain(array: object, dtype: Any) -> NDArray[Any]:
    """Rust may read only what is aligned, and in this machine's byte order."""
    with np.errstate(over="ignore"):
        return np.require(np.asarray(array), dtype, ["C", "A"])


def as_pandas(frame: Any) -> pd.DataFrame:
    import pandas as pd

    if isinstance(frame, pd.DataFrame):
        return frame
    if isinstance(frame, np.ndarray):
        return pd.DataFrame(frame.astype(frame.dtype.newbyteorder("=")))
    # polars' own conversion needs pyarrow.
    columns = {name: pd.Series(frame[name].to_numpy()) for name in frame.columns}
    zoned = [name for name in columns if getattr(frame[name].dtype, "time_zone", None)]
    return pd.DataFrame(columns | {name: columns[name].dt.tz_localize("UTC") for name in zoned})


def _cells(column: pd.Series[Any]) -> object:
    import pandas as pd

    column = column.infer_objects()
    kind = getattr(column.dtype, "kind", "O")
    if kind == "M":
        is_utc = column.dt.tz is not None
        instants = (column.dt.tz_convert(None) if is_utc else column).to_numpy("datetime64[ns]")
        return plain(instants.view(np.int64), np.int64), is_utc
    if kind == "m":
        return plain(column.dt.total_seconds(), np.float64)
    if kind in "iub" and not column.hasnans:
        return plain(column, np.int64)
    if kind in "fiub":
        return plain(column.to_numpy(np.float64, na_value=np.nan), np.float64)
    places, words = pd.factorize(column)
    return plain(places, np.int64), [str(word) for word in words]


def table_of_frame(frame: object) -> Table:
    """Its columns. An index of times, or one with a name, is a column too."""
    own = as_pandas(frame)
    if own.index.name is None and own.index.dtype.kind in "Mm":
        own = own.rename_axis("time")
    levels = [name for name in own.index.names if name is not None and name not in own.columns]
    return [(str(name), _cells(column)) for name, column in (own.reset_index(levels) if levels else own).items()]


def table_of_array(value: object, name: str, layouts: Sequence[Sequence[str]]) -> Table:
    """The columns of an array, by the one of `layouts` that has as many."""
    array = numbers(value, name)
    array = array[:, None] if array.ndim == 1 else array
    for names in layouts:
        if array.shape[1:] == (len(names),):
            return [(own, plain(array[:, place], np.float64)) for place, own in enumerate(names)]
    known = " or ".join(f"({', '.join(names)})" for names in layouts)
    raise ValueError(f"{name} has the shape {array.shape}; give a row of {known} for each sample, or a data frame")


def frames(value: object, name: str) -> NDArray[Any]:
    """Sound as a row for each frame, in a type whose full scale is known."""
    array = numbers(as_pandas(value).to_numpy() if is_frame(value) else value, name)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not 1 <= array.shape[1] <= _MOST_CHANNELS:
        raise ValueError(
            f"{name} has the shape {array.shape}; sound has a row for each frame and a column for each channel. "
            "Give array.T for channels in rows, or list(array) for clips in rows"
        )
    if array.dtype.name in _ENCODINGS:
        return plain(array, array.dtype.newbyteorder("<"))
    if array.dtype.kind != "f":
        raise TypeError(f"{name} holds {array.dtype}; sound is uint8, int16, int32, or floats with a full scale of 1")
    return plain(array, "<f4")


def sound(value: object, name: str, rate: float | None) -> tuple[str, NDArray[np.uint8]]:
    if rate is None:
        raise TypeError(f"{name} is an array, so give its frames a second as rate=")
    array = frames(value, name)
    return f"{_ENCODINGS[array.dtype.name]}:{round(rate)}:{array.shape[1]}", array.reshape(-1).view(np.uint8)


def cloud(value: object, name: str) -> tuple[list[str], NDArray[np.uint8]]:
    names = ["x", "y", "z", "red", "green", "blue"]
    if is_frame(value):
        frame = as_pandas(value).select_dtypes("number")
        names, array = [str(own).lower() for own in frame.columns], frame.to_numpy(np.float64, na_value=np.nan)
    else:
        array = numbers(value, name)
        if array.ndim < 2 or array.shape[-1] not in (3, 6):
            raise ValueError(f"{name} has the shape {array.shape}; a point is (x, y, z) or (x, y, z, red, green, blue)")
        names = names[: array.shape[-1]]
    return names, plain(array, "<f8").reshape(-1).view(np.uint8)

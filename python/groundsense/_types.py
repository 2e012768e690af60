"""What the jobs take."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias

from numpy.typing import NDArray


class Frame(Protocol):
    """A pandas or polars data frame."""

    @property
    def columns(self) -> Any: ...


File: TypeAlias = str | PathLike[str]
Input: TypeAlias = File | NDArray[Any] | Frame
"""A file, or what it would hold."""
Data: TypeAlias = Input | Sequence[Input | Mapping[str, Any]] | Mapping[Any, Any]
"""Inputs; a dictionary from each class to its inputs; or a manifest, as a frame or a list of dictionaries."""
Names: TypeAlias = str | Sequence[str]
Point: TypeAlias = tuple[float, float]
Preset: TypeAlias = Literal["paper"] | None

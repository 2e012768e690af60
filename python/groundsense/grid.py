"""Maps and routes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _inputs, _native
from ._types import File, Names, Point
from .results import rows_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """Heights in metres, or costs, on square cells. It shows in a notebook as a picture.

    Attributes:
        values: The first row is the northernmost. NaN or masked is unknown, and an infinite cost is impassable.
        cell: A cell's side in metres.
        origin: The south-west corner, in metres east and north.
        epsg: The code of its projection.
        colours: Red, green and blue bytes, in the shape (rows, columns, 3).
        is_costs: Whether it is drawn and saved as costs.
        uncertainty: Of a cost map: the deviation to expect about each cost, if that was asked for.
    """

    values: NDArray[Any]
    cell: float | None = None
    origin: Point = (0.0, 0.0)
    epsg: int | None = None
    colours: NDArray[np.uint8] | None = None
    is_costs: bool = False
    uncertainty: Grid | None = None

    def __post_init__(self) -> None:
        values = _inputs.plain(_inputs.numbers(self.values, "a map"), np.float32)
        if values.ndim != 2:
            raise ValueError(f"a map has rows and columns, not the shape {values.shape}")
        if self.colours is not None and (np.asarray(self.colours).dtype != np.uint8 or np.ndim(self.colours) != 3):
            raise TypeError("a map's colours must be uint8, in the shape (rows, columns, 3)")
        object.__setattr__(self, "values", values)

    @classmethod
    def load(
        cls,
        path: File,
        *,
        cell: float | None = None,
        height_scale: float | None = None,
        origin: Point | None = None,
        colour: File | None = None,
        layer: str | None = None,
        topic: Names = (),
    ) -> Grid:
        """Read a GeoTIFF, ESRI ASCII grid, PNG heightmap or bag. The options override what the file says."""
        topics = [topic] if isinstance(topic, str) else list(topic)
        return cls(**_native.read_map(path, cell, height_scale, origin, colour, layer, topics))

    def save(self, path: File) -> None:
        """Write it as .tif, .asc or .png; costs also as .yaml, for Nav2."""
        _native.write_map(path, self, self.is_costs)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Grid, tuple(vars(self).values())

    def __repr__(self) -> str:
        rows, columns = self.values.shape
        return f"<Grid of {'costs' if self.is_costs else 'heights'}: {rows} x {columns} cells of {self.cell} m>"

    def _repr_png_(self) -> bytes:
        return _native.picture(replace(self, cell=self.cell or 1.0), self.is_costs, [])


@dataclass(frozen=True, eq=False, repr=False)
class Route:
    """The cheapest route. It shows in a notebook on its map.

    Attributes:
        cost: The sum over its steps of length times cost.
        length_m: Its length.
        map: What it was planned on.
    """

    cost: float
    length_m: float
    map: Grid
    _columns: list[Any]

    @cached_property
    def path(self) -> pd.DataFrame:
        """Each waypoint's `x`, `y`, `yaw`, and the `cost` so far."""
        return rows_of({"columns": self._columns})

    def __repr__(self) -> str:
        return f"<Route of {self.length_m:.2f} m, at a cost of {self.cost:.2f}>"

    def _repr_png_(self) -> bytes:
        return _native.picture(self.map, self.map.is_costs, [self.path[["x", "y"]].to_numpy().tolist()])

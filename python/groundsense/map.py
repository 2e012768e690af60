"""Elevation maps from point clouds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ._call import run
from ._types import Data, File, Input, Names
from .grid import Grid

if TYPE_CHECKING:
    pass

__all__ = ["build"]


def build(
    clouds: Data,
    *,
    output: File | None = None,
    cell: float | None = None,
    clearance: float | None = None,
    fill_holes: bool = False,
    trail: Input | None = None,
    mount: Sequence[float] | None = None,
    footprint: tuple[float, float] | str | None = None,
    keep_drift: bool = False,
    layer: str | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Grid:
    """Build a map of heights. Keywords are the options of `groundsense map build`.

    Args:
        clouds: Files, a bag, or arrays or frames of x, y, z and perhaps red, green, blue.
        trail: The robot's poses. The clouds are then scans in the sensor's axes.
        mount: The sensor's x, y, z, roll, pitch and yaw on the robot.
    """
    return Grid(**run("map build", ["clouds"], locals())["grids"][0])

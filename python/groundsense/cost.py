"""What will the ground ahead cost me? Learned from the robot's own driving.

Keywords are the options of `groundsense cost`, and None is an option's default. A map is a path, a `Grid`, or an array
with its `cell`. A trail is a path, a frame, or an array of t, x, y, z, qx, qy, qz, qw and perhaps v_cmd, vy_cmd, w_cmd.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ._call import run
from ._types import Data, File, Input, Names, Point, Preset
from .grid import Grid
from .model import Model, model_of
from .results import Report, rows_of

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["evaluate", "map", "predict", "train"]


def train(
    data: Data,
    *,
    cost: str,
    footprint: tuple[float, float] | str,
    map: Grid | Input | None = None,
    output: File | None = None,
    teacher: Model | File | Sequence[Model | File] | None = None,
    freeze: int | None = None,
    preset: Preset = None,
    epochs: int | None = None,
    no_colour: bool = False,
    seed: int | None = None,
    cell: float | None = None,
    height_scale: float | None = None,
    origin: Point | None = None,
    colour: File | None = None,
    layer: str | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Model:
    """Learn what the ground costs this robot.

    Args:
        data: Trails on `map`; a manifest with file and map columns; or bags.
        cost: "velocity", "slope", "difference", "tilt", "vibration" or "column:NAME".
        footprint: The robot's length and width in metres.
        teacher: Other robots' models, or this robot's last, to start from.
    """
    return model_of(run("cost train", ["data"], locals()))


def evaluate(
    data: Data,
    *,
    cost: str | None = None,
    footprint: tuple[float, float] | str | None = None,
    map: Grid | Input | None = None,
    model: Model | File | None = None,
    output: File | None = None,
    report: File | None = None,
    teacher: Model | File | Sequence[Model | File] | None = None,
    freeze: int | None = None,
    preset: Preset = None,
    epochs: int | None = None,
    no_colour: bool = False,
    seed: int | None = None,
    cell: float | None = None,
    height_scale: float | None = None,
    origin: Point | None = None,
    colour: File | None = None,
    layer: str | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Report:
    """Score training, or a `model`, on runs that it has not seen; with a `teacher`, against learning alone."""
    return Report(run("cost evaluate", ["data"], locals(), wants_all=True))


def predict(
    model: Model | File,
    map: Grid | Input,
    poses: Input | Sequence[Sequence[float]],
    *,
    output: File | None = None,
    cell: float | None = None,
    height_scale: float | None = None,
    origin: Point | None = None,
    colour: File | None = None,
    layer: str | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """The cost of driving forward from each x, y and yaw, and its uncertainty. It is NaN on unknown ground."""
    return rows_of(run("cost predict", ["model", "map", "poses"], locals()))


def map(
    model: Model | File,
    map: Grid | Input,
    *,
    output: File | None = None,
    yaw: float | str | None = None,
    uncertainty: File | bool = False,
    trail: Input | Sequence[Input] | None = None,
    max_step: float | None = None,
    max_slope: float | None = None,
    cell: float | None = None,
    height_scale: float | None = None,
    origin: Point | None = None,
    colour: File | None = None,
    layer: str | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Grid:
    """Turn heights into costs.

    Args:
        yaw: One heading, in radians from east. By default, the mean over eight.
        uncertainty: True fills the result's `uncertainty`, and a path also writes it.
        trail: Where the robot has been: the ground that it stood on is known.
    """
    arguments = locals() | {"uncertainty": uncertainty is not True and uncertainty}
    costs, *rest = run("cost map", ["model", "map"], arguments, wants_all=uncertainty is True)["grids"]
    return Grid(**costs, is_costs=True, uncertainty=Grid(**rest[0], is_costs=True) if rest else None)

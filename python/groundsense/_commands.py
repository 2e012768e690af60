"""The jobs that stand alone."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from . import _native
from ._call import checked_threads, run
from ._types import File, Input, Names, Point
from .grid import Grid, Route
from .model import Model
from .results import Report

if TYPE_CHECKING:
    import pandas as pd


def plan(
    map: Grid | Input,
    start: Point,
    goal: Point,
    *,
    model: Model | File | None = None,
    output: File | None = None,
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
) -> Route:
    """Find the cheapest route. Keywords are the options of `groundsense plan`.

    Args:
        map: Costs; or heights, with a `model`.
        start: Metres east and north, as `goal` is.
    """
    arguments = dict(locals())
    arguments |= {"from": arguments.pop("start"), "to": arguments.pop("goal")}
    outcome = run("plan", ["map"], arguments)
    grid = Grid(**outcome["grids"][0], is_costs=model is None)
    return Route(**json.loads(outcome["figures"]), map=grid, _columns=outcome["columns"])


def inspect(
    file: Grid | Model | Input,
    *,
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
    """Say what a file, frame, map or model holds, and what in it would hurt."""
    return Report(run("inspect", ["file"], locals()))


def read(
    file: File,
    *,
    channels: Names = (),
    rate: float | None = None,
    topic: Names = (),
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Read the `time` and the IMU's axes, or other `channels`, of a table, a phone's export or a bag's topic.

    The values are 32-bit floats in SI units, as far as the header gives them. Nothing is resampled or filled in.
    """
    import pandas as pd

    wanted, topics = ([own] if isinstance(own, str) else list(own) for own in (channels, topic))
    names, times, values = _native.read(
        file, wanted, rate, topics, list((column or {}).items()), checked_threads(threads)
    )
    return pd.DataFrame({"time": times} | dict(zip(names, values.T, strict=True)), copy=False)


def demo(output: File = "groundsense-demo", *, threads: int | None = None) -> Report:
    """Simulate drives, two robots and a roadside in a new folder, train on them, and write reports."""
    return Report(run("demo", [], locals(), wants_all=True))


def export(model: Model | File, output: File, *, threads: int | None = None) -> Report:
    """Write a terrain or vehicle model into a folder as C and Rust, with a self-test, for a microcontroller."""
    return Report(run("export", ["model"], locals()))

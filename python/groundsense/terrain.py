"""What am I driving on? Terrain from vibration.

Keywords are the options of `groundsense terrain`, and None is an option's default. A recording is a path, a frame with
a file's columns, or an array. An array's columns are the time, unless `rate` is given, and then the model's channels,
`channels`, or ax, ay, az and perhaps wx, wy, wz.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._call import run
from ._types import Data, File, Names, Preset
from .model import Model, model_of
from .results import Report, rows_of
from .streams import Answer, Tracker

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Answer", "Tracker", "classify", "compare", "evaluate", "report", "segment", "train"]


def train(
    data: Data,
    *,
    output: File | None = None,
    classifier: str | None = None,
    flash: int | str | None = None,
    ram: int | str | None = None,
    preset: Preset = None,
    window: float | None = None,
    hop: float | None = None,
    channels: Names | None = None,
    model_rate: float | None = None,
    seed: int | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Model:
    """Train a model on labelled recordings.

    Args:
        data: Class folders, a manifest, recordings with a label column, or `{"gravel": [run, ...], ...}`.
        output: Also write the model file.
        classifier: A name such as "svm". By default the likely winners are tried and blended.
        window: Seconds in a window.
        hop: Seconds between answers.
    """
    return model_of(run("terrain train", ["data"], locals()))


def classify(
    model: Model | File,
    data: Data,
    *,
    output: File | None = None,
    report: File | None = None,
    client: Any = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Name the terrain in each window.

    Args:
        output: Also write the rows; or a .geojson file of the surfaces along the track, in their place.
        client: A `distributed.Client`, over which the recordings are spread.

    Returns:
        The columns file, start, end, label, confidence, raw_label, status, p_<class> and novelty.
    """
    return rows_of(run("terrain classify", ["model", "data"], locals()))


def report(model: Model | File, data: Data, **options: Any) -> Report:
    """As `classify`, with a page of the surfaces along the track. The answers are its `rows`."""
    return Report(run("terrain classify", ["model", "data"], {"model": model, "data": data, **options}, wants_all=True))


def evaluate(
    data: Data,
    *,
    model: Model | File | None = None,
    output: File | None = None,
    report: File | None = None,
    classifier: str | None = None,
    flash: int | str | None = None,
    ram: int | str | None = None,
    preset: Preset = None,
    window: float | None = None,
    hop: float | None = None,
    channels: Names | None = None,
    model_rate: float | None = None,
    seed: int | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Report:
    """Score training, or a given `model`, on groups that it has not seen."""
    return Report(run("terrain evaluate", ["data"], locals(), wants_all=True))


def compare(
    data: Data,
    *,
    classifiers: Names | None = None,
    output: File | None = None,
    report: File | None = None,
    client: Any = None,
    preset: Preset = None,
    window: float | None = None,
    hop: float | None = None,
    channels: Names | None = None,
    model_rate: float | None = None,
    seed: int | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Report:
    """Set the ten `classifiers` side by side. They are spread over a Dask `client`, if one is given."""
    return Report(run("terrain compare", ["data"], locals(), wants_all=True))


def segment(
    data: Data,
    *,
    output: File | None = None,
    report: File | None = None,
    groups: int | None = None,
    still: float | None = None,
    window: float | None = None,
    channels: Names | None = None,
    rate: float | None = None,
    topic: Names | None = None,
    column: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Report:
    """Group the stretches of unlabelled recordings that feel alike. `output` is a manifest to name them in."""
    return Report(run("terrain segment", ["data"], locals(), wants_all=True))

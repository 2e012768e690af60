"""What just passed? Vehicles from one microphone.

Keywords are the options of `groundsense vehicle`, and None is an option's default. Sound is a path, or an array of
frames, or of frames by channels, with its `rate`. Floats have a full scale of 1.
"""

from __future__ import annotations

from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any

from ._call import run
from ._types import Data, File, Input, Names, Preset
from .model import Model, model_of
from .results import Report, rows_of
from .streams import Counter, Event

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Counter", "Event", "classify", "compare", "count", "evaluate", "report", "train"]


def count(
    audio: Data,
    *,
    model: Model | File | None = None,
    background: Input | None = None,
    output: File | None = None,
    report: File | None = None,
    interval: str | float | None = None,
    truth: Input | None = None,
    clips: File | None = None,
    audit: float | None = None,
    seed: int | None = None,
    raw: str | None = None,
    client: Any = None,
    triggers: Input | None = None,
    trigger_offset: float | None = None,
    columns: Names | None = None,
    start: str | datetime | None = None,
    zone: str | tzinfo | None = None,
    topic: str | None = None,
    rate: float | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Find the pass-bys in continuous sound, and name their classes if given a model.

    Args:
        output: Also write the rows; or keep the vehicles in a .sqlite database, in their place.
        interval: Count for each such interval, as in "15m" or in seconds.
        truth: Your own count, to score this one against.
        clips: A new folder for each pass-by's sound, with a manifest to label.
        client: A `distributed.Client`, over which half hours of sound are spread.
        triggers: Times from a laser, loop or radar.
        start: When the first recording began.
        zone: That of the results, such as "Europe/Helsinki".

    Returns:
        A row for each vehicle or interval. `attrs` has the totals, and the scores against a truth.
    """
    outcome = Report(run("vehicle count", ["audio"], locals()))
    rows = rows_of({"columns": []}) if outcome.rows is None else outcome.rows
    rows.attrs.update(outcome)
    return rows


def report(audio: Data, **options: Any) -> Report:
    """As `count`, with its totals and its page of plots. The vehicles or intervals are its `rows`."""
    return Report(run("vehicle count", ["audio"], {"audio": audio, **options}, wants_all=True))


def train(
    data: Data,
    *,
    output: File | None = None,
    classifier: str | None = None,
    flash: int | str | None = None,
    ram: int | str | None = None,
    preset: Preset = None,
    window: float | None = None,
    model_rate: int | None = None,
    seed: int | None = None,
    triggers: Input | None = None,
    trigger_offset: float | None = None,
    columns: Names | None = None,
    start: str | datetime | None = None,
    zone: str | tzinfo | None = None,
    topic: str | None = None,
    rate: float | None = None,
    threads: int | None = None,
) -> Model:
    """Train a model on class folders, a manifest, or `{"car": [clip, ...], ...}`."""
    return model_of(run("vehicle train", ["data"], locals()))


def classify(
    model: Model | File,
    data: Data,
    *,
    output: File | None = None,
    background: Input | None = None,
    client: Any = None,
    triggers: Input | None = None,
    trigger_offset: float | None = None,
    columns: Names | None = None,
    start: str | datetime | None = None,
    zone: str | tzinfo | None = None,
    topic: str | None = None,
    rate: float | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Name the vehicle in each clip, as file, label, confidence, status and p_<class>."""
    return rows_of(run("vehicle classify", ["model", "data"], locals()))


def evaluate(
    data: Data,
    *,
    model: Model | File | None = None,
    background: Input | None = None,
    output: File | None = None,
    report: File | None = None,
    classifier: str | None = None,
    flash: int | str | None = None,
    ram: int | str | None = None,
    preset: Preset = None,
    window: float | None = None,
    model_rate: int | None = None,
    seed: int | None = None,
    triggers: Input | None = None,
    trigger_offset: float | None = None,
    columns: Names | None = None,
    start: str | datetime | None = None,
    zone: str | tzinfo | None = None,
    topic: str | None = None,
    rate: float | None = None,
    threads: int | None = None,
) -> Report:
    """Score training, or a given `model`, on groups that it has not seen."""
    return Report(run("vehicle evaluate", ["data"], locals(), wants_all=True))


def compare(
    data: Data,
    *,
    classifiers: Names | None = None,
    output: File | None = None,
    report: File | None = None,
    client: Any = None,
    preset: Preset = None,
    window: float | None = None,
    model_rate: int | None = None,
    seed: int | None = None,
    triggers: Input | None = None,
    trigger_offset: float | None = None,
    columns: Names | None = None,
    start: str | datetime | None = None,
    zone: str | tzinfo | None = None,
    topic: str | None = None,
    rate: float | None = None,
    threads: int | None = None,
) -> Report:
    """Set the `classifiers` side by side. They are spread over a Dask `client`, if one is given."""
    return Report(run("vehicle compare", ["data"], locals(), wants_all=True))

"""Whole jobs, from files to the answer, beside the peer pipelines. The first fold is held out to score them."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
import pandas as pd

from . import ground, sets, simulated
from .harness import OURS, Row, Setup, Trial
from .scoring import cost, terrain, vehicle
from .sets import DataSet
from .tools import PEER, Array, class_scores, manifest, saved, tool

TERRAIN_MODELS: dict[str, dict[str, Any]] = {"SVM": {"classifier": "svm", "hop": 1}, "default": {}}


@cache
def split(data: DataSet, scratch: Path) -> tuple[Path, Path]:
    """The manifests to train on and to test on."""
    rows, folder = manifest(data.path), Path(mkdtemp(dir=scratch))
    is_test = rows.pop("fold").pipe(lambda folds: folds == folds.min())
    return saved(rows[~is_test], folder / "train.csv"), saved(rows[is_test], folder / "test.csv")


def training(job: str, data: DataSet, kind: str, setup: Setup, name: str) -> Callable[[], Any]:
    options = TERRAIN_MODELS[kind] if job == "terrain" else {}
    return partial(tool(name, job).train, split(data, setup.scratch)[0], threads=setup.threads, **options)


@cache
def model_of(job: str, data: DataSet, kind: str, setup: Setup, name: str) -> Any:
    return training(job, data, kind, setup, name)()


@cache
def drive(data: DataSet, seconds: int | None, scratch: Path) -> tuple[pd.DataFrame, Path]:
    """The held-out recordings in a row, repeated or cut to so many seconds: with labels, and in a file without."""
    signal = terrain.joined(terrain.signals(manifest(split(data, scratch)[1])))
    if seconds:
        signal = terrain.joined([signal] * int(seconds / signal.time.iloc[-1] + 1)).query(f"time < {seconds}")
    return signal, saved(signal.drop(columns="label"), Path(mkdtemp(dir=scratch)) / "drive.csv")


def windows_right(signal: pd.DataFrame, answers: pd.DataFrame) -> str:
    return f"{class_scores(*terrain.single(signal, answers))[0]:.1f} %"


def terrain_train(data: DataSet, kind: str, setup: Setup, name: str) -> Trial:
    signal, file = drive(data, None, setup.scratch)
    classify = tool(name, "terrain").classify
    return Trial(
        training("terrain", data, kind, setup, name), lambda model: windows_right(signal, classify(model, file))
    )


def terrain_classify(data: DataSet, kind: str, seconds: int, setup: Setup, name: str) -> Trial:
    (signal, file), model = drive(data, seconds, setup.scratch), model_of("terrain", data, kind, setup, name)
    classify = partial(tool(name, "terrain").classify, model, file, threads=setup.threads)
    return Trial(classify, partial(windows_right, signal))


def clips_f1(test: Path, answers: pd.DataFrame) -> str:
    return f"F1 {class_scores(list(manifest(test).label), list(answers.label.fillna('')))[1]:.1f}"


def vehicle_train(data: DataSet, setup: Setup, name: str) -> Trial:
    test, classify = split(data, setup.scratch)[1], tool(name, "vehicle").classify
    return Trial(training("vehicle", data, "", setup, name), lambda model: clips_f1(test, classify(model, test)))


def vehicle_classify(data: DataSet, setup: Setup, name: str) -> Trial:
    test, model = split(data, setup.scratch)[1], model_of("vehicle", data, "", setup, name)
    return Trial(partial(tool(name, "vehicle").classify, model, test, threads=setup.threads), partial(clips_f1, test))


@cache
def road(data: DataSet, seconds: int, scratch: Path) -> tuple[Array, Path]:
    file = scratch / f"road{seconds}.wav"
    return vehicle.roadside(data.path, seconds, 0, file, rate=44100), file


def vehicle_count(data: DataSet, seconds: int, setup: Setup, name: str) -> Trial:
    (times, file), model = road(data, seconds, setup.scratch), model_of("vehicle", data, "", setup, name)
    count = partial(tool(name, "vehicle").count, file, model=model, threads=setup.threads)
    return Trial(count, lambda found: f"F1 {vehicle.event_f1(times, found.time.to_numpy()):.1f}")


def cost_train(robot: DataSet, setup: Setup, name: str) -> Trial:
    own = tool(name, "cost")
    train = partial(cost.train, own, robot.path, threads=setup.threads)
    return Trial(train, lambda model: f"RMSE {cost.error_of(own, model, robot.path):.2f}")


def cost_map(robot: DataSet, side: int, setup: Setup, name: str) -> Trial:
    """A map has no truth, so the model is scored on its robot's test trails."""
    own, z = tool(name, "cost"), simulated.field(side)
    model = cost.train(own, robot.path)
    if name == OURS:
        run = partial(own.map, model, z, cell=ground.CELL, yaw=0, threads=setup.threads)
    else:
        run = partial(own.predict, model, z.astype(np.float64), ground.centres(z))
    return Trial(run, lambda _: f"RMSE {cost.error_of(own, model, robot.path):.2f}")


def rows(setup: Setup) -> Iterator[Row]:
    def row(job: str, given: str, prepare: Callable[..., Trial], *arguments: object) -> Row:
        return Row(job, given, {name: partial(prepare, *arguments, setup, name) for name in (OURS, PEER)})

    drives, clips, robots = (setup.sizes(*own(setup)) for own in (sets.terrain, sets.vehicles, sets.robots))
    for kind in TERRAIN_MODELS:
        for data in drives:
            yield row(f"terrain train, {kind}", data.name, terrain_train, data, kind)
        for seconds in setup.sizes(10, 3600):
            given = f"{seconds} s, spliced from {drives[-1].name}"
            yield row(f"terrain classify, {kind}", given, terrain_classify, drives[-1], kind, seconds)
    yield from (row("vehicle train", data.name, vehicle_train, data) for data in clips)
    yield from (row("vehicle classify", f"a fold of {data.name}", vehicle_classify, data) for data in clips)
    for seconds in setup.sizes(30, 1200):
        yield row("vehicle count", f"{seconds} s, spliced from {clips[0].name}", vehicle_count, clips[0], seconds)
    yield from (row("cost train", robot.name, cost_train, robot) for robot in robots)
    for side in setup.sizes(64, 256):
        yield row("cost map", f"{side} x {side} cells, {robots[-1].name}", cost_map, robots[-1], side)

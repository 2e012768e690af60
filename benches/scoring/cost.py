"""The error of the velocity cost on ground that the robot has not driven."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..ground import MOST_COST, drives, footprint
from ..tools import Array, manifest, saved

SECONDS = (30, 120, 480)
DRAWS = 5


def rmse(answers: Array, truth: Array) -> float:
    """A pose without an answer counts as the dearest."""
    return float(np.sqrt(np.mean((np.nan_to_num(answers, nan=MOST_COST).clip(max=MOST_COST) - truth) ** 2)))


def train(tool: Any, robot: Path, data: Path | None = None, **options: Any) -> Any:
    return tool.train(data or robot / "train.csv", cost="velocity", footprint=footprint(robot), **options)


def error_of(tool: Any, model: Any, robot: Path) -> float:
    """On the robot's test trails."""
    tests = drives(robot / "test.csv")
    answers = [tool.predict(model, ground, poses.drop(columns="cost")).cost for ground, poses in tests]
    return rmse(np.concatenate(answers), np.concatenate([poses.cost for _, poses in tests]))


def _draw(rows: pd.DataFrame, seconds: int, seed: int, scratch: Path) -> Path:
    """A manifest of random whole runs that add up to `seconds`."""
    runs = pd.concat([pd.read_csv(file).assign(source=at) for at, file in enumerate(rows.file)], ignore_index=True)
    lengths = runs.groupby(["source", "run"]).size().sample(frac=1, random_state=seed) / 10
    chosen = runs.set_index(["source", "run"]).loc[lengths[lengths.cumsum() - lengths < seconds].index].reset_index()
    parts = [
        (saved(chosen[chosen.source == at].drop(columns="source"), scratch / f"trail{at}.csv"), rows["map"][at])
        for at in sorted(set(chosen.source))
    ]
    return saved(pd.DataFrame(parts, columns=["file", "map"]), scratch / "draw.csv")


def score(tool: Any, robot: Path, scratch: Path, other: Path, **options: Any) -> dict[str, str]:
    """By amount of driving, alone and taught by the `other` robot."""
    seen, truth = (np.concatenate([own.cost for _, own in drives(robot / name)]) for name in ("train.csv", "test.csv"))
    errors = {"Answering the mean": rmse(np.full(len(truth), seen.mean()), truth)}
    rows, taught_by = manifest(robot / "train.csv"), train(tool, other, **options)
    for seconds in SECONDS:
        for name, teacher in ((f"{seconds} s", None), (f"{seconds} s, taught", taught_by)):
            draws = (_draw(rows, seconds, seed, scratch) for seed in range(DRAWS))
            models = (train(tool, robot, data, teacher=teacher, **options) for data in draws)
            errors[name] = sum(error_of(tool, model, robot) for model in models) / DRAWS
    errors["All"] = error_of(tool, train(tool, robot, **options), robot)
    return {f"{name}: RMSE": f"{error:.2f}" for name, error in errors.items()}

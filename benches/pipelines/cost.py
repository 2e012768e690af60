"""Boosted trees on the geometry of patches."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

from ..ground import drives, heights, patches
from ..tools import Array


class Model(NamedTuple):
    trees: Any
    rows: Array
    costs: Array


def geometry(z: Array, poses: pd.DataFrame) -> Array:
    """Slope, roughness and steps of heading-aligned patches of 4, 8 and 16 cells: 36 values."""
    largest, out = patches(z, poses, 16), []
    for side in (4, 8, 16):
        middle, offsets = slice(8 - side // 2, 8 + side // 2), np.arange(side) - (side - 1) / 2
        p, half = largest[:, middle, middle], side // 2
        along, across = (p.mean(axis) @ offsets / (offsets @ offsets) for axis in (1, 2))
        rises, plane = np.diff(p, axis=2), along[:, None, None] * offsets + across[:, None, None] * offsets[:, None]
        rest = p - p.mean((1, 2), keepdims=True) - plane
        step = np.maximum(abs(rises).max((1, 2)), abs(np.diff(p, axis=1)).max((1, 2)))
        out += [np.hypot(along, across), along, abs(across), step, rest.std((1, 2)), rest[:, :, half:].std((1, 2))]
        for part in (rest, rises[:, :, half - 1 :], rises[:, :, :half]):
            out += [part.max((1, 2)), part.min((1, 2))]
    return np.array(out).T


def train(data: Path, teacher: Model | None = None, threads: int = 1, **_: object) -> Model:
    """A teacher adds its own rows, flagged, at a fifth of the weight."""
    seen = drives(data)
    x = np.vstack([geometry(heights(ground), poses) for ground, poses in seen])
    y = np.concatenate([poses.cost for _, poses in seen])
    old = teacher or Model(None, x[:0], y[:0])
    own = np.r_[np.zeros(len(old.costs)), np.ones(len(y))]
    trees = LGBMRegressor(n_estimators=200, learning_rate=0.04, num_leaves=15, colsample_bytree=0.6, verbose=-1)
    trees.set_params(n_jobs=threads, min_child_samples=10 if teacher else int(np.clip(len(y) // 15, 3, 40)))
    return Model(trees.fit(np.c_[np.r_[old.rows, x], own], np.r_[old.costs, y], sample_weight=1 + 4 * own), x, y)


def predict(model: Model, ground: str | Array, poses: pd.DataFrame, **_: object) -> pd.DataFrame:
    x = geometry(heights(ground) if isinstance(ground, str) else ground, poses)
    return poses.assign(cost=model.trees.predict(np.c_[x, np.ones(len(x))]).clip(min=1))

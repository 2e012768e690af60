"""Maps, trails and patches in numpy, for the peers of the cost jobs and for their scorer."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import map_coordinates

from .tools import Array, manifest

CELL = 0.075
"""Metres. Every map here has such cells, and its south-west corner at the origin."""
MOST_COST = 10


def heights(path: str | Path) -> Array:
    return np.loadtxt(path, skiprows=6)


def footprint(robot: Path) -> tuple[float, float]:
    length, width = map(float, (robot / "footprint.txt").read_text().split("x"))
    return length, width


def felt(trail: pd.DataFrame) -> pd.DataFrame:
    """x, y, yaw and the velocity cost of the second that follows, once a second. Trails are at 10 Hz."""
    w, x, y, z = (trail[f"q{axis}"] for axis in "wxyz")
    now = trail.assign(yaw=np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
    ahead = now.groupby("run")[["x", "y"]].shift(-10)
    speed = (ahead.x - now.x) * np.cos(now.yaw) + (ahead.y - now.y) * np.sin(now.yaw)
    now["cost"] = MOST_COST * np.tanh(1 / (speed / now.v_cmd).clip(lower=1e-3) / MOST_COST)
    return now.loc[now.groupby("run").cumcount() % 10 == 0, ["x", "y", "yaw", "cost"]].dropna()


def drives(listing: Path) -> list[tuple[str, pd.DataFrame]]:
    """Each map of a manifest, with what was felt on it."""
    return [(row["map"], felt(pd.read_csv(row["file"]))) for row in manifest(listing).to_dict("records")]


def patches(z: Array, poses: pd.DataFrame, side: int) -> Array:
    """Heights at `side` by `side` points, `CELL` apart, around each pose. Columns run ahead, and rows to the right."""
    x, y, yaw = (poses[name].to_numpy()[:, None, None] for name in ("x", "y", "yaw"))
    ahead = (np.arange(side) - (side - 1) / 2) * CELL
    left, cos, sin = -ahead[:, None], np.cos(yaw), np.sin(yaw)
    places = [len(z) - 0.5 - (y + sin * ahead + cos * left) / CELL, (x + cos * ahead - sin * left) / CELL - 0.5]
    return np.asarray(map_coordinates(z, places, order=1, mode="nearest"))


def centres(z: Array) -> pd.DataFrame:
    """A pose that faces east on each cell, row by row."""
    rows, cols = np.indices(z.shape).reshape(2, -1)
    return pd.DataFrame({"x": (cols + 0.5) * CELL, "y": (len(z) - 0.5 - rows) * CELL, "yaw": 0.0})

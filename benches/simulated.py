"""Writes simulated sets, laid out as the public ones. They give work of the right size, and prove no accuracy."""

from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.signal import butter, lfilter
from scipy.spatial.transform import Rotation

from .ground import CELL
from .tools import Array, saved

FOLDS = 5


def _noise(rng: np.random.Generator, shape: tuple[int, ...], centre: float) -> Array:
    """Of unit size, in an octave around this share of the highest frequency."""
    noise = lfilter(*butter(1, [centre / 1.4, min(centre * 1.4, 0.99)], "bandpass"), rng.standard_normal(shape))
    return np.asarray(noise / noise.std())


def imu(rng: np.random.Generator, seconds: int, surface: int) -> pd.DataFrame:
    """A drive at 100 Hz. Surfaces differ in pitch and strength, and so do drives on one surface."""
    shake = _noise(rng, (6, 100 * seconds), 0.15 * 1.3**surface * rng.lognormal(0, 0.06)).T
    values = shake * rng.lognormal(0.25 * (surface % 3), 0.1) * ([0.5] * 3 + [0.05] * 3) + [0, 0, 9.81, 0, 0, 0]
    axes = pd.DataFrame(values, columns=["ax", "ay", "az", "wx", "wy", "wz"])
    return pd.concat([pd.Series(np.arange(len(axes)) / 100, name="time"), axes], axis=1)


def terrain(folder: Path, runs: int, surfaces: int) -> Path:
    """So many runs of a minute."""
    rng, rows = np.random.default_rng(runs), []
    for run in range(runs):
        file = saved(imu(rng, 60, run % surfaces).round(5), folder / f"{run}.csv")
        rows.append(
            {"file": file.name, "label": f"surface{run % surfaces}", "group": run, "fold": run // surfaces % FOLDS}
        )
    return saved(pd.DataFrame(rows), folder / "imu.csv")


def vehicles(folder: Path, clips: int) -> Path:
    """Clips of 5 s, in each of which tyre noise and an engine's harmonics swell and fade."""
    rng, rows, time = np.random.default_rng(clips), [], np.arange(-2.5, 2.5, 1 / 16000)
    folder.mkdir(parents=True)
    for clip in range(clips):
        label, hz, tyres = [("car", 60, 0.13), ("bus", 42, 0.1), ("tram", 85, 0.08)][clip % 3]
        engine = (time * hz * rng.lognormal(0, 0.2) % 1 - 0.5) * rng.uniform(0.5, 3)
        sound = (_noise(rng, time.shape, tyres * rng.lognormal(0, 0.15)) + engine) / (1 + (time / 0.7) ** 2)
        soundfile.write(folder / f"{clip}.wav", 0.1 * sound + 0.003 * rng.standard_normal(len(time)), 16000)
        rows.append({"file": f"{clip}.wav", "label": label, "group": clip // 6, "fold": clip // 6 % FOLDS})
    return saved(pd.DataFrame(rows), folder / "clips.csv")


def field(side: int, seed: int = 0) -> Array:
    """Heights of rolling ground with patches of stones."""
    noise = np.random.default_rng(seed).standard_normal((3, side, side), np.float32)
    hills, patches, stones = (
        gaussian_filter(own, size, truncate=3) for own, size in zip(noise, (20, 16, 1.5), strict=True)
    )
    return np.asarray(0.25 * hills / hills.std() + 0.03 * (patches / patches.std()).clip(0, 1) * stones / stones.std())


def _trail(z: Array, length: float, width: float, runs: int, rng: np.random.Generator) -> pd.DataFrame:
    """Straight runs of ten seconds, by a robot that slows uphill and at a rise ahead of its front corners."""
    size, speed, rows = len(z) * CELL, length / 2, []
    x, y = rng.uniform(0.2, 0.8, (2, runs)) * size
    yaw = np.arctan2(size / 2 - y, size / 2 - x) + rng.uniform(-1, 1, runs)
    ahead = np.array([[1], [1], [-1], [-1], [1.3], [1.3]]) * length / 2
    left = np.array([[1], [-1]] * 3) * width / 2
    for step in range(101):
        east, north = x + ahead * np.cos(yaw) - left * np.sin(yaw), y + ahead * np.sin(yaw) + left * np.cos(yaw)
        under = map_coordinates(z, [len(z) - 0.5 - north / CELL, east / CELL - 0.5], order=1)
        uphill, bank = [1, 1, -1, -1] @ under[:4] / (2 * length), [1, -1, 1, -1] @ under[:4] / (2 * width)
        turn = Rotation.from_euler("ZYX", np.c_[yaw, -np.arctan(uphill), np.arctan(bank)]).as_quat()
        rows.append(np.c_[np.arange(runs), np.full(runs, step / 10), x, y, under[:4].mean(0) + 0.15, turn])
        rise = (under[4:] - under[:2] - 0.15 * length * uphill).max(0).clip(0)
        drag = ((uphill.clip(0) / 0.15) ** 2 + (rise / 0.02) ** 2) * rng.lognormal(0, 0.3, runs)
        x, y = x + np.cos(yaw) * speed / 10 / (1 + drag), y + np.sin(yaw) * speed / 10 / (1 + drag)
    trail = pd.DataFrame(np.vstack(rows), columns=["run", "t", "x", "y", "z", "qx", "qy", "qz", "qw"])
    return trail.astype({"run": int}).sort_values(["run", "t"]).assign(v_cmd=speed).round(4)


def robot(folder: Path, length: float, width: float, runs: int) -> Path:
    """So many runs on one map to train on, and a hundred on another to test."""
    for seed, (name, count) in enumerate([("train", runs), ("test", 100)]):
        z = field(400, seed)
        saved(_trail(z, length, width, count, np.random.default_rng(seed)), folder / f"{name}_trail.csv")
        header = f"ncols {len(z)}\nnrows {len(z)}\nxllcorner 0\nyllcorner 0\ncellsize {CELL}\nNODATA_value -9999"
        np.savetxt(folder / f"{name}.asc", z, "%.3f", header=header, comments="")
        saved(pd.DataFrame({"file": [f"{name}_trail.csv"], "map": f"{name}.asc"}), folder / f"{name}.csv")
    (folder / "footprint.txt").write_text(f"{length}x{width}")
    return folder

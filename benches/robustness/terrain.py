"""Terrain at a speed, under a load, on a mount or on ground that training never saw. Prints a Markdown table."""

import argparse
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from .. import report, sets
from ..harness import OURS, Setup
from ..scoring.terrain import signals, single
from ..tools import PEER, Array, manifest, saved, tool

ACCEL, GYRO = ["ax", "ay", "az"], ["wx", "wy", "wz"]
SPEEDS = [(0.15, 0.3), (0.3, 0.5), (0.5, 1.0)]
"""In m/s. BorealTC was driven mostly at 0.24, at 0.39 to 0.47, and at 0.55 to 0.79."""
SHORTEST = 2.5
"""Seconds. The peer needs more than two for a window."""
FALSE_ALARMS = 0.05


def louder(gain: float, signal: pd.DataFrame) -> pd.DataFrame:
    """A load changes how strongly the body shakes."""
    shaking = signal[ACCEL + GYRO]
    return signal.assign(**shaking.mean() + gain * (shaking - shaking.mean()))


def remounted(signal: pd.DataFrame) -> pd.DataFrame:
    """Moved by 11 cm, turned by 15 degrees, and tilted by 5."""
    turning = np.gradient(signal[GYRO].to_numpy(), signal.time, axis=0)
    moved = signal[ACCEL].to_numpy() + np.cross(turning, [0.1, 0.05, 0])
    turn, out = Rotation.from_euler("zx", [15, 5], degrees=True), signal.copy()
    out[ACCEL], out[GYRO] = turn.apply(moved), turn.apply(signal[GYRO].to_numpy(copy=True))
    return out


CHANGES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "Shakes 0.7 times as much": partial(louder, 0.7),
    "Shakes 1.4 times as much": partial(louder, 1.4),
    "Another mount": remounted,
}


class Recordings:
    """A data set's signals, changed or cut, in files. Each is known by its row in the set's manifest."""

    def __init__(self, rows: pd.DataFrame, pieces: list[tuple[int, pd.DataFrame]], folder: Path) -> None:
        self.signals = [signal.assign(time=(signal.time - signal.time.iloc[0]).round(6)) for _, signal in pieces]
        files = [str(saved(signal.round(6), folder / f"{at}.csv")) for at, signal in enumerate(self.signals)]
        self.rows = rows[["group", "fold"]].iloc[[row for row, _ in pieces]].reset_index(drop=True).assign(file=files)
        self.folder = folder

    def models(self, name: str) -> dict[int, Any]:
        """For each fold, a model that never saw it."""
        rest = {fold: self.rows[self.rows.fold != fold][["file", "group"]] for fold in set(self.rows.fold)}
        return {fold: tool(name, "terrain").train(saved(own, self.folder / "train.csv")) for fold, own in rest.items()}

    def answers(self, name: str, models: dict[int, Any]) -> pd.DataFrame:
        """Each window's answer from the model of its fold, with its `truth`, its `row` and its `middle`."""
        parts = []
        for row, (signal, file, fold) in enumerate(zip(self.signals, self.rows.file, self.rows.fold, strict=True)):
            own = pd.DataFrame(tool(name, "terrain").classify(models[fold], Path(file)))
            parts.append(own.assign(truth=single(signal, own)[0], row=row, middle=(own.start + own.end) / 2))
        return pd.concat(parts, ignore_index=True).astype({"truth": str, "raw_label": str})


def without(whole: list[pd.DataFrame], dropped: list[Array]) -> list[tuple[int, pd.DataFrame]]:
    """The stretches that are left where `dropped` does not hold."""
    pieces = []
    for row, (signal, is_dropped) in enumerate(zip(whole, dropped, strict=True)):
        for start, end in pairwise([0, *np.flatnonzero(np.diff(is_dropped)) + 1, len(signal)]):
            if not is_dropped[start] and signal.time.iloc[end - 1] - signal.time.iloc[start] > SHORTEST:
                pieces.append((row, signal.iloc[start:end]))
    return pieces


def speed_of(signal: pd.DataFrame, wheels: str) -> Array:
    """Over about a second around each sample."""
    log = pd.read_csv(wheels)
    speed = pd.Series(np.interp(signal.time, log.time, abs(log.velL + log.velR) / 2))
    return speed.rolling(round(1 / signal.time.diff().median()), center=True, min_periods=1).mean().to_numpy()


def loss(before: pd.DataFrame, after: pd.DataFrame) -> str:
    """Accuracy, and the recall of the class that is left with the least. A class needs 2 % of the windows."""
    rights = [own.raw_label == own.truth for own in (before, after)]
    shares = after.truth.value_counts(normalize=True)
    worst = rights[1].groupby(after.truth).mean()[shares[shares > 0.02].index].idxmin()
    recalls = [100 * right[own.truth == worst].mean() for right, own in zip(rights, (before, after), strict=True)]
    was, now = (100 * right.mean() for right in rights)
    return f"{was:.1f} to {now:.1f} ({now - was:+.1f}); {worst} {recalls[0]:.0f} to {recalls[1]:.0f}"


def found_unfamiliar(answers: pd.DataFrame, left_out: str) -> str:
    moving = answers[answers.status != "still"]
    new, known = moving[moving.truth == left_out], moving[moving.truth != left_out]
    usual, alarms = (100 * (own.status == "unfamiliar").mean() for own in (new, known))
    found = 100 * (new.novelty > known.novelty.quantile(1 - FALSE_ALARMS)).mean()
    return f"{found:.0f} at 5 false; by `status`, {usual:.0f} at {alarms:.1f}"


def cases(listing: Path, scratch: Path) -> Iterator[tuple[str, str, str]]:
    """Each change, with our figure and the peer's."""
    rows = manifest(listing)
    plain = Recordings(rows, list(enumerate(signals(rows))), scratch / "plain")
    models = {name: plain.models(name) for name in (OURS, PEER)}
    usual = {name: plain.answers(name, own) for name, own in models.items()}
    for title, change in CHANGES.items():
        changed = Recordings(rows, list(enumerate(map(change, plain.signals))), scratch / "changed")
        ours, peers = (loss(usual[name], changed.answers(name, own)) for name, own in models.items())
        yield title, ours, peers

    speeds = list(map(speed_of, plain.signals, rows.get("with", [])))
    for low, high in SPEEDS if speeds else []:
        within = [(low <= speed) & (speed < high) for speed in speeds]
        rest, cells = Recordings(rows, without(plain.signals, within), scratch / "rest"), []
        for name, before in usual.items():
            middles = [before.middle[before.row == row] for row in range(len(within))]
            parts = map(np.interp, middles, (signal.time for signal in plain.signals), within)
            at_speed = np.concatenate(list(parts)) > 0.5
            cells.append(loss(before[at_speed], plain.answers(name, rest.models(name))[at_speed]))
        yield f"{low} to {high} m/s held out", cells[0], cells[1]

    for label in sorted(set(usual[OURS].truth)):
        is_left_out = [(signal.label.astype(str) == label).to_numpy() for signal in plain.signals]
        rest = Recordings(rows, without(plain.signals, is_left_out), scratch / "rest")
        yield f"{label} left out", found_unfamiliar(plain.answers(OURS, rest.models(OURS)), label), ""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.robustness.terrain", description=__doc__)
    parser.add_argument("--data", type=Path, metavar="FOLDER", required=True, help="the public sets")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    files = {"BorealTC": "borealtc/imu_wheels.csv", "Vulpi": "vulpi/imu.csv", "NCSU": "ncsu/imu.csv"}
    print(report.header("Data", "Change", f"{OURS}, %", "Peer, %"), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(1, False, args.data, Path(scratch))
        for data in sets.public(setup, {name: f"terrain/{file}" for name, file in files.items()}):
            for cells in cases(data.path, setup.scratch):
                print(report.line((data.name, *cells)), flush=True)


if __name__ == "__main__":
    main()

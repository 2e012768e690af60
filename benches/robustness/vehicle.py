"""How much macro-F1 a vehicle model loses on another road, or through another microphone and codec."""

import argparse
import re
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile
from scipy import fft
from sklearn.metrics import recall_score

from .. import report
from ..harness import OURS
from ..tools import PEER, class_scores, manifest, saved, tool

SETS = {
    "Tampere": "vehicle/tampere/clips.csv",
    "IDMT, car and truck": "vehicle/idmt/car_truck.csv",
    "IDMT, four classes": "vehicle/idmt/four_classes.csv",
}
# The motorcycles come from one site, which so cannot be held out.
WITH_SITES = "IDMT, car and truck"
USUAL, ALTERED, SITE = "None", "Equaliser and MP3", "Another site"
DECIBELS = 6
PEERS = ["logistic", "svm", "boosted"]


def altered(file: str, seed: int, folder: Path) -> str:
    """The clip through a random equaliser, at a random gain, as a small MP3."""
    x, rate = soundfile.read(file, dtype="float32")
    rng, octaves = np.random.default_rng(seed), np.log(fft.rfftfreq(len(x), 1 / rate) + 60)
    curve = np.interp(octaves, np.linspace(octaves[0], octaves[-1], 6), rng.uniform(-DECIBELS, DECIBELS, 6))
    x = fft.irfft(fft.rfft(x) * 10 ** (curve / 20), len(x))
    x *= 0.9 * 10 ** rng.uniform(-1, 0) / abs(x).max()
    soundfile.write(path := folder / f"{seed}.mp3", x, rate, compression_level=0.8, bitrate_mode="VARIABLE")
    return str(path)


def held_out(
    own: Any, rows: pd.DataFrame, by: str, tests: list[str], scratch: Path, **options: str
) -> list[pd.DataFrame]:
    """The answers for each column of files in `tests`, from models that never met the clip's value of `by`."""
    answers: list[list[pd.DataFrame]] = [[] for _ in tests]
    for _, test in rows.groupby(by):
        model = own.train(saved(rows.drop(test.index)[["file", "label", "group"]], scratch / "train.csv"), **options)
        for kept, column in zip(answers, tests, strict=True):
            listing = saved(pd.DataFrame({"file": test[column]}), scratch / "test.csv")
            kept.append(own.classify(model, listing).set_index("file").reindex(test[column]).set_index(test.index))
    return [pd.concat(parts).sort_index() for parts in answers]


def calibration_error(truth: pd.Series, answers: pd.DataFrame) -> float:
    """The mean gap between confidence and accuracy, in ten bins of confidence."""
    gaps = answers.confidence - (answers.label == truth)
    return float(gaps.groupby((10 * answers.confidence).clip(upper=9) // 1).sum().abs().sum() / len(gaps))


def figures(truth: pd.Series, answers: dict[str, pd.DataFrame]) -> Iterator[tuple[str, ...]]:
    """The change, macro-F1, its loss, each class's recall, and the calibration error."""
    scores = {change: class_scores(list(truth), list(own.label))[1] for change, own in answers.items()}
    classes = sorted(set(truth))
    for change, own in answers.items():
        recalls = zip(classes, recall_score(truth, own.label, labels=classes, average=None), strict=True)
        yield (
            change,
            f"{scores[change]:.1f}",
            "" if change == USUAL else f"{scores[USUAL] - scores[change]:.1f}",
            ", ".join(f"{name} {100 * recall:.0f}" for name, recall in recalls),
            f"{calibration_error(truth, own):.3f}" if "confidence" in own else "",
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.robustness.vehicle", description=__doc__)
    parser.add_argument("--data", type=Path, metavar="FOLDER", required=True, help="the public sets")
    parser.add_argument("--match", default="", type=re.compile, metavar="REGEX", help="only sets whose name fits")
    parser.add_argument("--peer-classifier", nargs="*", choices=PEERS, default=PEERS)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    tools: dict[str, tuple[str, dict[str, str]]] = {OURS: (OURS, {})}
    tools |= {f"Peer, {kind}": (PEER, {"classifier": kind}) for kind in args.peer_classifier}
    print(report.header("Data", "Tool", "Change", "Macro-F1, %", "Loss", "Recall, %", "Calibration error"))
    for data in filter(args.match.search, SETS):
        with tempfile.TemporaryDirectory() as folder:
            rows, scratch = manifest(args.data / SETS[data]), Path(folder)
            rows["altered"] = [altered(file, seed, scratch) for seed, file in enumerate(rows.file)]
            for shown, (name, options) in tools.items():
                own = tool(name, "vehicle")
                by_fold = held_out(own, rows, "fold", ["file", "altered"], scratch, **options)
                answers = dict(zip((USUAL, ALTERED), by_fold, strict=True))
                if data == WITH_SITES:
                    rows["site"] = [Path(file).name.split("_")[1] for file in rows.file]
                    [answers[SITE]] = held_out(own, rows, "site", ["file"], scratch, **options)
                for line in figures(rows.label, answers):
                    print(report.line((data, shown, *line)), flush=True)


if __name__ == "__main__":
    main()

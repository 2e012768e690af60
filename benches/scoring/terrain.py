"""Terrain accuracy with whole recordings held out."""

import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..tools import Array, class_scores, manifest, saved

Pairs = tuple[list[str], list[str]]
"""True classes and answers."""


def signals(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Each recording, with a label column."""
    return [
        pd.read_csv(row["file"]).assign(**{"label": row["label"]} if "label" in row else {})
        for row in rows.to_dict("records")
    ]


def joined(pieces: list[pd.DataFrame]) -> pd.DataFrame:
    """One after the other, on one clock."""
    rate = round(1 / np.median(np.diff(pieces[0].time)))
    return pd.concat(pieces).assign(time=np.arange(sum(map(len, pieces))) / rate)


def spliced(recordings: list[pd.DataFrame], dwell: int, rng: np.random.Generator) -> pd.DataFrame:
    """Pieces of `dwell` seconds in random order, each of another class than the last while one is left."""
    size, pool = dwell * round(1 / np.median(np.diff(recordings[0].time))), defaultdict(list)
    for signal in recordings:
        for start in range(0, len(signal) - size + 1, size):
            pool[signal.label.iloc[0]].append(signal.iloc[start : start + size])
    pieces, last = [], None
    while options := [name for name in pool if pool[name] and name != last]:
        left = np.array([len(pool[name]) for name in options])
        last = options[rng.choice(len(options), p=left / left.sum())]
        pieces.append(pool[last].pop(rng.integers(len(pool[last]))))
    return joined(pieces)


def _labels_at(signal: pd.DataFrame, times: Array) -> list[str]:
    return list(signal.label.to_numpy()[np.searchsorted(signal.time, times).clip(max=len(signal) - 1)])


def single(signal: pd.DataFrame, answers: pd.DataFrame) -> Pairs:
    """Each window's own answer, against the class at its middle."""
    return _labels_at(signal, (answers.start + answers.end).to_numpy() / 2), list(answers.raw_label)


def causal(signal: pd.DataFrame, answers: pd.DataFrame) -> Pairs:
    """Ten times a second, the latest finished answer against the class of half a second before."""
    ticks = np.arange(2, signal.time.iloc[-1], 0.1)
    latest = np.searchsorted(answers.end, ticks + 1e-6) - 1
    return _labels_at(signal, ticks - 0.5), list(np.append(answers.label.to_numpy(str), "")[latest])


def answers_to(tool: Any, model: Any, signal: pd.DataFrame, scratch: Path, beside: str | None = None) -> pd.DataFrame:
    """The tool sees neither the labels nor the files' own names."""
    entry = {"file": [saved(signal.drop(columns="label"), scratch / "blind.csv")]}
    if beside:
        entry["with"] = [Path(shutil.copyfile(beside, scratch / "beside.csv"))]
    return pd.DataFrame(tool.classify(model, saved(pd.DataFrame(entry), scratch / "test.csv")))


def score(tool: Any, listing: Path, scratch: Path, **options: Any) -> dict[str, str]:
    rows, found = manifest(listing), defaultdict(list)
    for fold in sorted(set(rows.fold)):
        test = rows[rows.fold == fold]
        model = tool.train(saved(rows[rows.fold != fold].drop(columns="fold"), scratch / "train.csv"), **options)
        recordings = signals(test)
        for signal, row in zip(recordings, test.to_dict("records"), strict=True):
            answers = answers_to(tool, model, signal, scratch, row.get("with"))
            found["Single"].append(single(signal, answers))
            if "label" not in rows:
                found["Recorded"].append(causal(signal, answers))
        for dwell in (10, 30) if "label" in rows and "with" not in rows else ():
            stream = spliced(recordings, dwell, np.random.default_rng([fold, dwell]))
            found[f"Every {dwell} s"].append(causal(stream, answers_to(tool, model, stream, scratch)))
    scores = {
        name: class_scores(*(sum(side, []) for side in zip(*pairs, strict=True))) for name, pairs in found.items()
    }
    return {f"{name}: accuracy / macro-F1, %": f"{right:.1f} / {f1:.1f}" for name, (right, f1) in scores.items()}

"""Vehicle classes with whole groups held out, and counts of pass-bys that are spliced into noise."""

import shutil
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile
import soxr
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

from ..tools import Array, class_scores, manifest, saved

RATE = 16000
HALF = 2 * RATE
STREAMS = 5


def score(tool: Any, listing: Path, scratch: Path, **options: Any) -> dict[str, str]:
    """The tool does not see the names of the clips that it is tested on."""
    rows, truth, guess = manifest(listing), [], []
    for fold, test in rows.groupby("fold"):
        model = tool.train(saved(rows[rows.fold != fold].drop(columns="fold"), scratch / "train.csv"), **options)
        blind = [str(shutil.copyfile(file, scratch / f"{at}{Path(file).suffix}")) for at, file in enumerate(test.file)]
        answers = tool.classify(model, saved(pd.DataFrame({"file": blind}), scratch / "test.csv"))
        truth += list(test.label)
        guess += list(answers.set_index("file").label.reindex(blind).fillna(""))
    return {"Macro-F1, %": f"{class_scores(truth, guess)[1]:.1f}"}


@cache
def _cars(listing: Path) -> list[Array]:
    """Four seconds around the loudest moment of each car's clip that has them, at unit level, with faded ends."""
    rows, found = manifest(listing), []
    fade = np.minimum(1, np.minimum(np.arange(2 * HALF), np.arange(2 * HALF)[::-1]) / (RATE / 2))
    for file in rows.file[rows.label == "car"]:
        channels, rate = soundfile.read(file, dtype="float32", always_2d=True)
        x = soxr.resample(channels.mean(1), rate, RATE)
        power = uniform_filter1d(np.diff(x).astype("f8") ** 2, RATE)
        if HALF <= (peak := int(power.argmax())) < len(power) - HALF:
            found.append(x[peak - HALF : peak + HALF] * fade / np.sqrt(power[peak]))
    return found


def roadside(listing: Path, seconds: int, seed: int, path: Path, rate: int = RATE) -> Array:
    """Writes noise with cars in it, at levels 12 dB apart. Returns their times."""
    rng, clips = np.random.default_rng(seed), _cars(listing)
    audio = lfilter([0.1], [1, -0.95], rng.standard_normal(seconds * RATE))
    times = np.cumsum(2 + rng.exponential(5, seconds))
    times = times[times < seconds - 3]
    for at in (times * RATE).astype(int):
        audio[at - HALF : at + HALF] += clips[rng.integers(len(clips))] * 10 ** rng.uniform(-0.3, 0.3)
    audio *= 0.9 / abs(audio).max()
    soundfile.write(path, audio if rate == RATE else soxr.resample(audio, RATE, rate), rate)
    return times


def event_f1(times: Array, found: Array) -> float:
    """In %. A detection is right within 1 s; cars are over 2 s apart, so none counts twice."""
    return 200 * sum(bool((abs(found - time) < 1).any()) for time in times) / (len(times) + len(found))


def score_counts(tool: Any, listing: Path, scratch: Path, **_: Any) -> dict[str, str]:
    """The mean over streams of 20 minutes."""
    figures = []
    for seed in range(STREAMS):
        times = roadside(listing, 1200, seed, scratch / "road.wav")
        found = tool.count(scratch / "road.wav").time.to_numpy()
        figures.append((event_f1(times, found), 100 * abs(len(found) / len(times) - 1)))
    return {"Spliced cars: F1, and error of the count, %": "{:.1f}, {:.1f}".format(*np.mean(figures, axis=0))}

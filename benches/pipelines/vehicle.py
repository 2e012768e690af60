"""Log-mel and cepstral statistics, and the peaks of the level."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from ..tools import Array, manifest
from .learners import learner

RATE, FRAME = 16000, 1024
MEL_HZ = 700 * (np.geomspace(1, 1 + RATE / 2 / 700, 42) - 1)
MEL = np.array([np.interp(fft.rfftfreq(FRAME, 1 / RATE), MEL_HZ[i : i + 3], [0, 1, 0]) for i in range(40)], "f4").T
HANN = np.hanning(FRAME).astype("f4")


def mel_power(file: str | Path) -> Array:
    x, rate = soundfile.read(file, dtype="float32")
    x = x if x.ndim == 1 else x.mean(1)
    frames = sliding_window_view(x if rate == RATE else soxr.resample(x, rate, RATE), FRAME)[:: FRAME // 2]
    return np.vstack([np.square(abs(fft.rfft(frames[i : i + 256] * HANN))) @ MEL for i in range(0, len(frames), 256)])


def features(power: Array) -> Array:
    """Mean and deviation of 40 log-mel bands and 20 MFCCs over the loudest 4 s."""
    start = np.convolve(power.sum(1), np.ones(125), "valid").argmax() if len(power) > 125 else 0
    mel = np.log(power[start : start + 125] + 1e-10)
    values = np.c_[mel, fft.dct(mel, norm="ortho")[:, :20]]
    return np.concatenate([values.mean(0), values.std(0)])


def train(data: Path, classifier: str = "logistic", threads: int = 1) -> Any:
    rows = manifest(data)
    return learner(classifier, threads, balanced=True).fit([features(mel_power(f)) for f in rows.file], rows.label)


def classify(model: Any, data: Path, **_: object) -> pd.DataFrame:
    rows = manifest(data)
    return rows[["file"]].assign(label=model.predict([features(mel_power(file)) for file in rows.file]))


def count(audio: Path, model: Any = None, **_: object) -> pd.DataFrame:
    """Prominent peaks of the smoothed level above 500 Hz."""
    power, step = mel_power(audio), FRAME / 2 / RATE
    level = 10 * np.log10(gaussian_filter1d(power[:, MEL_HZ[1:-1] > 500].sum(1), 0.3 / step) + 1e-10)
    peaks = find_peaks(level, prominence=1.5, distance=1.5 / step)[0]
    events = pd.DataFrame({"time": (peaks + 1) * step})
    if model is not None and len(peaks):
        events["label"] = model.predict([features(power[max(0, peak - 62) : peak + 63]) for peak in peaks])
    return events

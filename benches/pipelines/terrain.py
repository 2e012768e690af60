"""Band energies, statistics and coherency of windows of 1.28 s, one a second, and a forward filter."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ..tools import Array, manifest
from .learners import learner

EPS = 1e-12
STAY = 0.9


def vibration(x: Array) -> Array:
    """Of (windows, channels, samples): 12 log bands and 7 statistics a channel, and coherencies in 4 bands."""
    c = x - x.mean(-1, keepdims=True)
    s, sd, d = fft.rfft(c * np.hanning(x.shape[-1] + 2)[1:-1]), c.std(-1) + EPS, np.diff(c)

    def edges(bands: int) -> Array:
        return np.unique(np.round(1 + (s.shape[-1] - 1) * np.linspace(0, 1, bands + 1) ** 1.6).astype(int))

    z = c / sd[..., None]
    z2, d2 = z * z, d * d / (d.var(-1, keepdims=True) + EPS)
    bands = np.add.reduceat(abs(s) ** 2, edges(12)[:-1], axis=-1).reshape(len(x), -1)
    sizes = [bands, sd, np.ptp(c, axis=-1), abs(d).mean(-1), (z2 * z2).mean(-1), (d2 * d2).mean(-1)]
    out = [np.log(np.hstack(sizes) + EPS), (z2 * z).mean(-1), (c[..., 1:] * c[..., :-1] < 0).mean(-1)]
    i, j = np.triu_indices(x.shape[1], 1)
    for low, high in pairwise(edges(4)):
        cross = s[..., low:high] @ s[..., low:high].conj().transpose(0, 2, 1)
        power = np.sqrt(np.einsum("nii->ni", cross).real) + EPS
        coherency = cross[:, i, j] / (power[:, i] * power[:, j])
        out += [coherency.real, coherency.imag]
    return np.hstack(out)


def wheels(w: Array) -> Array:
    """Of (windows, two speeds and two currents, samples)."""
    v, speed, current = w[:, :2].mean(-1), abs(w[:, :2]).mean(-1), abs(w[:, 2:]).mean(-1)
    effort = current.sum(1) + 0.1
    sizes = [current + 0.1, w.std(-1) + 1e-3, abs(w[:, 2:]).max(-1) + 0.1, effort, effort / (speed.sum(1) + 0.02)]
    return np.column_stack([abs(v.sum(1)) / 2, abs(v[:, 0] - v[:, 1]), speed, np.log(np.column_stack(sizes))])


def windows(row: dict[Any, Any]) -> tuple[Array, pd.DataFrame]:
    """Features and spans. Each window ends on a whole second."""
    table = pd.read_csv(row["file"])
    rate = round(1 / np.median(np.diff(table.time)))
    size = int(1.28 * rate)
    starts = np.arange(2 * rate - size, len(table) - size + 1, rate)
    x = vibration(sliding_window_view(table[["wx", "wy", "wz", "ax", "ay", "az"]].to_numpy(), size, axis=0)[starts])
    if "with" in row:
        other = pd.read_csv(row["with"])
        held = other[["velL", "velR", "curL", "curR"]].to_numpy()[np.searchsorted(other.time, table.time, "right") - 1]
        x = np.c_[x, wheels(sliding_window_view(held, size, axis=0)[starts])]
    truth = table.label.to_numpy()[starts + size // 2] if "label" in table else row.get("label")
    return x, pd.DataFrame({"file": row["file"], "start": starts / rate, "end": (starts + size) / rate, "truth": truth})


def train(data: Path, classifier: str = "blend", threads: int = 1, **_: object) -> Any:
    x, spans = zip(*map(windows, manifest(data).to_dict("records")), strict=True)
    return learner(classifier, threads).fit(np.vstack(x), pd.concat(spans).truth)


def classify(model: Any, data: Path, **_: object) -> pd.DataFrame:
    names, out = model.classes_, []
    for x, spans in map(windows, manifest(data).to_dict("records")):
        posterior, belief, move = (
            model.predict_proba(x),
            np.ones(len(names)) / len(names),
            (1 - STAY) / (len(names) - 1),
        )
        states = []
        for evidence in np.maximum(posterior, 1e-3):
            belief = evidence * (move + (STAY - move) * belief)
            belief /= belief.sum()
            states.append(belief.argmax())
        out.append(spans.drop(columns="truth").assign(label=names[states], raw_label=names[posterior.argmax(1)]))
    return pd.concat(out)

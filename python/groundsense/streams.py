"""Objects that take samples as they arrive. Their results do not depend on how the samples are cut into blocks."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _inputs, _native
from ._types import File, Frame
from .model import Model, loaded

# Floats are at most a little past full scale, unless they are integers that were only cast.
_LOUDEST = 2.0**31


class Answer(NamedTuple):
    """What is known when a window ends, as in a row of `terrain.classify`."""

    start: float
    end: float
    label: str
    confidence: float
    raw_label: str
    status: str
    probabilities: dict[str, float]
    novelty: float


class Tracker:
    """Names the terrain in a live stream, in constant memory."""

    def __init__(self, model: Model | File, *, rate: float | None = None) -> None:
        """With a `rate`, samples need no times."""
        model = loaded(model)
        if rate is not None and not rate > 0:
            raise ValueError("rate must be above 0")
        self._native, self._classes, self._channels = _native.Tracker(bytes(model)), model.classes, model.channels
        self._rate, self._pushed = rate, 0

    def push(self, samples: ArrayLike | Frame, time: ArrayLike | None = None) -> list[Answer]:
        """Take one sample or a block, and return the answers that it completes.

        Args:
            samples: The model's channels in SI units: an array in their order, or a frame with their names.
            time: Each sample's seconds. By default a frame's `time` column, or a count at the `rate`.
        """
        if _inputs.is_frame(samples):
            frame = _inputs.as_pandas(samples)
            time, samples = frame.get("time") if time is None else time, frame[self._channels].to_numpy()
        values, width = _inputs.plain(_inputs.numbers(samples, "samples"), np.float32), len(self._channels)
        if values.ndim == 1:
            values = values[:, None] if width == 1 else values[None]
        if values.shape[1:] != (width,):
            raise ValueError(f"samples has the shape {values.shape}; a sample is ({', '.join(self._channels)})")
        if time is None:
            if self._rate is None:
                raise TypeError("give each sample's time, or give the Tracker a rate")
            time = (self._pushed + np.arange(len(values))) / self._rate
        times = _inputs.plain(_inputs.numbers(np.atleast_1d(time), "time"), np.float64)
        if times.shape != (len(values),):
            raise ValueError(f"there are {len(values)} samples and {times.size} times")
        self._pushed += len(values)
        return self._named(self._native.push(times, values))

    def finish(self) -> list[Answer]:
        """End the stream, and return the last answers."""
        return self._named(self._native.finish())

    def _named(self, answers: list[Any]) -> list[Answer]:
        names = self._classes
        return [
            Answer(start, end, names[label], p[label], names[raw], status, dict(zip(names, p, strict=True)), novelty)
            for start, end, label, raw, status, p, novelty in answers
        ]


class Event(NamedTuple):
    """One vehicle, as in a row of `vehicle.count`. Times are seconds from the first frame."""

    time: float
    start: float
    end: float
    status: str
    label: str | None
    confidence: float | None
    direction: str | None
    height_db: float | None
    probabilities: dict[str, float]


class Counter:
    """Finds vehicles in live sound, in constant memory, and names them if given a model."""

    def __init__(self, rate: int, channels: int = 1, *, model: Model | File | None = None) -> None:
        """For frames of `channels` samples, `rate` a second. Two channels give directions."""
        model = None if model is None else loaded(model)
        self._native = _native.Counter(round(rate), channels, bytes(model) if model else None)
        self._classes, self._channels = model.classes if model else [], channels

    def push(self, frames: ArrayLike) -> list[Event]:
        """Take a block of frames, or of frames by channels, and return the vehicles that it settles."""
        block = _inputs.frames(frames, "frames")
        if block.shape[1] != self._channels:
            raise ValueError(f"frames has {block.shape[1]} channels, and the Counter {self._channels}")
        if block.dtype.kind != "f":
            half = np.float32(2 ** (8 * block.itemsize - 1))
            block = block.astype(np.float32) / half - (block.dtype.kind == "u")
        elif not (np.abs(block) <= _LOUDEST).all():
            raise ValueError("frames holds NaN, infinity or values far past full scale; skip() passes over lost sound")
        return self._named(self._native.push(_inputs.plain(block, np.float32)))

    def skip(self, frames: int) -> list[Event]:
        """Let so many frames of time pass with no sound recorded."""
        return self._named(self._native.skip(frames))

    def finish(self) -> list[Event]:
        """End the sound, and return the last vehicles."""
        return self._named(self._native.finish())

    def _named(self, events: list[Any]) -> list[Event]:
        named = []
        for time, start, end, status, answer, direction, height in events:
            shares = dict(zip(self._classes, answer[1], strict=True)) if answer else {}
            label = self._classes[answer[0]] if answer else None
            named.append(
                Event(time, start, end, status, label, shares[label] if label else None, direction, height, shares)
            )
        return named

"""Features of vibration and sound. A peer's accuracy is how far its features lie from ours."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import groundsense
import numpy as np

from . import feature_ports as ports
from .feature_ports import RATE, Extract
from .harness import OURS, Row, Setup, Trial

CHANNELS, SAMPLES = 6, 128


@cache
def noise(*shape: int) -> Any:
    """Noise that is stronger at low frequencies."""
    white = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    return 0.1 * (white + 0.8 * np.roll(white, 1, axis=1))


def row(job: str, size: str, ours: Any, shape: tuple[int, ...], peers: dict[str, Callable[[Any], Extract]]) -> Row:
    def with_ours() -> Trial:
        return Trial(
            partial(ours.fit(noise(*shape)).transform, noise(*shape)), lambda rows: f"{rows.shape[1]} features"
        )

    def with_peer(make: Callable[[Any], Extract]) -> Trial:
        expected = ours.fit_transform(noise(*shape))

        def distance(rows: Any) -> str:
            return f"{100 * np.linalg.norm(rows - expected) / np.linalg.norm(expected):.2f} % off"

        return Trial(partial(make(ours.get_feature_names_out()), noise(*shape)), distance)

    return Row(job, size, {OURS: with_ours} | {name: partial(with_peer, make) for name, make in peers.items()})


def rows(setup: Setup) -> Iterator[Row]:
    libraries = ("numpy and scipy", "librosa")
    for count in setup.sizes(1, 10_000):
        size, shape = f"{count} x {SAMPLES} samples x {CHANNELS} channels", (count, SAMPLES, CHANNELS)
        vibration = partial(groundsense.VibrationFeatures, n_jobs=setup.threads)
        yield row("vibration features", size, vibration(), shape, {libraries[0]: ports.vibration})
        yield row(
            "vibration features, the paper's", size, vibration(preset="paper"), shape, {libraries[0]: ports.amplitudes}
        )
    for count in setup.sizes(1, 200):
        sound = partial(groundsense.SoundFeatures, n_jobs=setup.threads)
        for rate in (RATE, 44_100):
            peers: dict[str, Any] = {name: partial(ports.sound, name, rate) for name in libraries}
            yield row("sound features", f"{count} x 2.5 s at {rate} Hz", sound(rate), (count, rate * 5 // 2), peers)
        size, peers = f"{count} x 2.5 s at {RATE} Hz", {name: partial(ports.papers_six, name) for name in libraries}
        yield row("sound features, the paper's", size, sound(preset="paper"), (count, RATE * 5 // 2), peers)

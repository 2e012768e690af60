"""Features of vibration and sound. The peers work in single precision, on all inputs at once.

They work out the papers' features in full. Of the default ones they work out only a part, and we all of them.
The accuracy is how far a peer's features lie from ours.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

import groundsense

from .harness import OURS, Row, Setup, Trial

CHANNELS, SAMPLES, RATE = 6, 128, 16_000
Extract = Callable[[Any], Any]


@cache
def noise(*shape: int) -> Any:
    """Noise that is stronger at low frequencies."""
    white = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    return 0.1 * (white + 0.8 * np.roll(white, 1, axis=1))


def band_edges(names: Any, stem: str, step: float) -> Any:
    """The bins at which the bands of the features with this `stem` begin, and the last one's end."""
    ends = [name.removeprefix(stem).removesuffix("hz").split("-") for name in names if name.startswith(stem)]
    return np.unique(np.round(np.array(ends, float) / step).astype(int))


def band_sums(edges: Any, bins: int) -> Any:
    return ((edges[:-1] <= np.arange(bins)[:, None]) & (np.arange(bins)[:, None] < edges[1:])).astype(np.float32)


def amplitudes(_: Any) -> Extract:
    from scipy.fft import rfft

    return lambda X: np.abs(rfft(X.transpose(0, 2, 1))[..., : SAMPLES // 2]).reshape(len(X), -1)


def bands_and_statistics(names: Any) -> Extract:
    """Band energies and five statistics, without texture or coherence."""
    from scipy.fft import rfft

    sums, edge = band_sums(band_edges(names, "channel0_energy_", 100 / SAMPLES), SAMPLES // 2 + 1), SAMPLES * 3 // 20
    rise = 0.5 - 0.5 * np.cos(np.pi * np.arange(1, edge + 1) / (edge + 1))
    taper = np.concatenate([rise, np.ones(SAMPLES - 2 * edge), rise[::-1]]).astype(np.float32)

    def extract(X: Any) -> Any:
        x = np.ascontiguousarray(X.transpose(0, 2, 1))
        x -= x.mean(-1, keepdims=True)
        spectrum, steps = rfft(x * taper), np.diff(x)
        squares, step_squares = x * x, steps * steps
        variance = squares.mean(-1)
        kurtoses = (squares**2).mean(-1) / variance**2, (step_squares**2).mean(-1) / step_squares.mean(-1) ** 2
        statistics = np.stack([variance, np.ptp(x, axis=-1), np.abs(steps).mean(-1), *kurtoses], -1)
        return np.log(np.concatenate([(spectrum.real**2 + spectrum.imag**2) @ sums, statistics], -1))[:, 0]

    return extract


def spectrum_shape(library: str, rate: int, names: Any) -> Extract:
    """The 48 levels of the mean spectrum, without the other 168 features."""
    edges = band_edges(names, "level_", RATE / 1024)
    means = band_sums(edges, 513) / np.diff(edges).astype(np.float32)
    if library == "librosa":
        import librosa

        def spectra(X: Any) -> Any:
            X = X if rate == RATE else librosa.resample(X, orig_sr=rate, target_sr=RATE)
            return librosa.stft(X, n_fft=1024, hop_length=512, center=False).transpose(0, 2, 1)
    else:
        from scipy import fft, signal

        taper = signal.get_window("hann", 1024).astype(np.float32)

        def spectra(X: Any) -> Any:
            X = X if rate == RATE else signal.resample_poly(X, RATE, rate, axis=1)
            return fft.rfft(np.lib.stride_tricks.sliding_window_view(X, 1024, axis=1)[:, ::512] * taper)

    def extract(X: Any) -> Any:
        power = np.abs(spectra(X)) ** 2
        mean = power[..., edges[0] : edges[-1]].mean((1, 2), keepdims=True)
        levels = np.log(power @ means / mean + 1e-3).mean(1)
        return levels - levels.mean(1, keepdims=True)

    return extract


def papers_six(library: str, _: Any) -> Extract:
    from scipy import fft, signal

    halve = partial(signal.resample_poly, up=1, down=2, axis=1)
    if library == "librosa":
        import librosa

        halve = partial(librosa.resample, orig_sr=RATE, target_sr=RATE // 2)
    bins = np.arange(128, dtype=np.float32)

    def extract(X: Any) -> Any:
        slow = halve(X)
        blocks = slow[:, : slow.shape[1] // 256 * 256].reshape(len(X), -1, 256)
        whole = np.abs(fft.rfft(blocks)) ** 2
        shares = whole[..., :128] / whole[..., :128].sum(-1, keepdims=True)
        bandwidth = np.sqrt(shares @ bins**2 - (shares @ bins) ** 2)
        roll_off = (shares.cumsum(-1) >= 0.85).argmax(-1)
        cepstrum = fft.irfft(np.log(whole + 1e-10 * whole.sum(-1, keepdims=True)))[..., 20:128].max(-1) / 2
        bands = shares[..., 32:64].sum(-1), shares[..., 64:].sum(-1)
        return np.stack([(blocks * blocks).mean(-1), bandwidth, roll_off, cepstrum, *bands], -1).mean(1)

    return extract


def row(job: str, size: str, ours: Any, shape: tuple[int, ...], peers: dict[str, Callable[[Any], Extract]]) -> Row:
    def with_ours() -> Trial:
        return Trial(
            partial(ours.fit(noise(*shape)).transform, noise(*shape)), lambda rows: f"{rows.shape[1]} features"
        )

    def with_peer(make: Callable[[Any], Extract]) -> Trial:
        expected = ours.fit_transform(noise(*shape))

        def distance(rows: Any) -> str:
            own = expected[:, : rows.shape[1]]
            return f"{100 * np.linalg.norm(rows - own) / np.linalg.norm(own):.2f} % off"

        return Trial(partial(make(ours.get_feature_names_out()), noise(*shape)), distance)

    return Row(job, size, {OURS: with_ours} | {name: partial(with_peer, make) for name, make in peers.items()})


def rows(setup: Setup) -> Iterator[Row]:
    libraries = ("numpy and scipy", "librosa")
    for count in setup.sizes(1, 10_000):
        size, shape = f"{count} x {SAMPLES} samples x {CHANNELS} channels", (count, SAMPLES, CHANNELS)
        vibration = partial(groundsense.VibrationFeatures, n_jobs=setup.threads)
        yield row("vibration features", size, vibration(), shape, {libraries[0]: bands_and_statistics})
        yield row("vibration features, the paper's", size, vibration(preset="paper"), shape, {libraries[0]: amplitudes})
    for count in setup.sizes(1, 200):
        sound = partial(groundsense.SoundFeatures, n_jobs=setup.threads)
        for rate in (RATE, 44_100):
            peers: dict[str, Any] = {name: partial(spectrum_shape, name, rate) for name in libraries}
            yield row("sound features", f"{count} x 2.5 s at {rate} Hz", sound(rate), (count, rate * 5 // 2), peers)
        size, peers = f"{count} x 2.5 s at {RATE} Hz", {name: partial(papers_six, name) for name in libraries}
        yield row("sound features, the paper's", size, sound(preset="paper"), (count, RATE * 5 // 2), peers)

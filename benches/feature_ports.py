"""groundsense's features, as a careful user of numpy, scipy or librosa would write them.

All work in single precision and on all inputs at once, and give the columns in groundsense's order.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import fft, signal

RATE = 16_000
Extract = Callable[[Any], Any]


def band_edges(names: Any, stem: str, step: float) -> Any:
    """The bins at which the bands of the features with this `stem` begin, and the last one's end."""
    ends = [name.removeprefix(stem).removesuffix("hz").split("-") for name in names if name.startswith(stem)]
    return np.unique(np.round(np.array(ends, float) / step).astype(int))


def sums(edges: Any, size: int) -> Any:
    """The matrix that sums each band."""
    places = np.arange(size)[:, None]
    return ((edges[:-1] <= places) & (places < edges[1:])).astype(np.float32)


def means(edges: Any, size: int) -> Any:
    return sums(edges, size) / np.diff(edges).astype(np.float32)


def moving_mean(size: int, reach: int) -> Any:
    near = (abs(np.arange(size)[:, None] - np.arange(size)) <= reach).astype(np.float32)
    return near / near.sum(0)


def power(spectrum: Any) -> Any:
    return np.abs(spectrum) ** 2


def joined(*parts: Any) -> Any:
    return np.concatenate([part.reshape(len(part), -1) for part in parts], 1)


def amplitudes(_: Any) -> Extract:
    return lambda X: np.abs(fft.rfft(X.transpose(0, 2, 1))[..., :-1]).reshape(len(X), -1)


def vibration(names: Any) -> Extract:
    """Of windows of 128 samples at 100 Hz."""
    edges, wide = (band_edges(names, f"channel0_{kind}_", 100 / 128) for kind in ("energy", "independence"))
    rise = 0.5 - 0.5 * np.cos(np.pi * np.arange(1, 20) / 20)
    taper, top = np.concatenate([rise, np.ones(90), rise[::-1]]).astype(np.float32), edges[-1]
    bands, octaves = sums(edges, 65), sums(np.array([1, 4, 8, 16, 32]), 33)
    thirds, is_used = means(1 + np.arange(4) * (top - 1) // 3, 65), bands.sum(1)
    floors = means(np.append(edges[:-1:2], top), 65)

    def coherence(spectra: Any) -> Any:
        def to_unit_diagonal(matrix: Any) -> tuple[Any, Any]:
            scales = np.diagonal(matrix, 0, -2, -1).real ** -0.5
            return matrix * (scales[..., None] * scales[..., None, :]), scales

        parts = [spectra[..., low:high] for low, high in pairwise(wide)]
        matrix, _ = to_unit_diagonal(np.stack([part @ part.conj().swapaxes(-1, -2) for part in parts], 1))
        inverse, scales = to_unit_diagonal(np.linalg.inv(matrix + 0.05 * np.eye(spectra.shape[1], dtype=np.float32)))
        pairs = inverse[(..., *np.triu_indices(spectra.shape[1], 1))]
        return np.concatenate([np.log(scales), np.ascontiguousarray(pairs).view(np.float32)], -1)

    def extract(X: Any) -> Any:
        x = np.array(X.transpose(0, 2, 1), order="C")
        x -= x.mean(-1, keepdims=True)
        spectra, steps = fft.rfft(x * taper), np.abs(np.diff(x))
        powers, squares, step_squares = power(spectra), x * x, steps * steps
        variance = squares.mean(-1)
        kurtoses = (squares**2).mean(-1) / variance**2, (step_squares**2).mean(-1) / step_squares.mean(-1) ** 2
        statistics = np.stack([variance, np.ptp(x, axis=-1), steps.mean(-1), *kurtoses], -1)
        sizes = steps[..., :-1:2] + steps[..., 1::2]
        envelope = power(fft.rfft(sizes / sizes.sum(-1, keepdims=True) - 1 / 63, 64)) @ octaves + 1e-5
        shape = np.stack([(squares * x).mean(-1) / variance**1.5, (x[..., 1:] * x[..., :-1] < 0).mean(-1)], -1)
        logs = np.log(powers + 1e-14)
        flatness = logs @ thirds - np.log(powers @ thirds)
        lags = fft.irfft(powers * is_used)[..., :64]
        correlation = np.maximum.reduceat(lags, [3, 8, 16, 32], -1) / lags[..., :1]
        own = np.log(statistics), shape, np.log(envelope), np.log(powers @ bands), logs @ floors, flatness, correlation
        return joined(np.concatenate(own, -1), coherence(spectra))

    return extract


def resampler(library: str, rate: int, to: int) -> Extract:
    if rate == to:
        return np.asarray
    if library == "librosa":
        import librosa

        return partial(librosa.resample, orig_sr=rate, target_sr=to)
    return partial(signal.resample_poly, up=to, down=rate, axis=1)


def short_time_spectra(library: str) -> Extract:
    if library == "librosa":
        import librosa

        return lambda X: librosa.stft(X, n_fft=1024, hop_length=512, center=False).swapaxes(-1, -2)
    taper = signal.get_window("hann", 1024).astype(np.float32)
    return lambda X: fft.rfft(np.lib.stride_tricks.sliding_window_view(X, 1024, axis=1)[:, ::512] * taper)


def sound(library: str, rate: int, names: Any) -> Extract:
    """Of clips of 2.5 s."""
    resample, spectra, frames, bins = resampler(library, rate, RATE), short_time_spectra(library), 77, 448
    edges = band_edges(names, "level_", RATE / 1024)
    bands, wide_bands, widths = means(edges, bins), means(edges[::3], bins), np.diff(edges).astype(np.float32)
    by_two, by_three, by_six = sums(np.arange(0, 49, 2), 48), *(means(np.arange(0, 49, run), 48) for run in (3, 6))
    over_time, twice = moving_mean(frames, 2), moving_mean(frames, 3) @ moving_mean(frames, 3)
    ripples = np.diff([moving_mean(48, reach) for reach in (0, 1, 3, 7)], axis=0)
    rates = means(np.array([1, 3, 5, 8, 14, 28, 62]) * frames // 62, frames)
    detail, peaks = np.eye(bins, dtype=np.float32) - moving_mean(bins, 4), moving_mean(bins, 2) - moving_mean(bins, 12)
    shifts, spreads = np.array([0, 0, 0.25, 0.55, 0, -0.25, -0.55]) / 0.032, np.array([0.2, *[0.11] * 6]) / 0.032
    away = np.arange(frames) - np.clip(np.arange(frames)[:, None] + shifts, 0, frames - 1)[..., None]
    weights = np.exp(-0.5 * np.minimum((away / spreads[:, None]) ** 2, 100)).astype(np.float32)
    weights /= weights.sum(-1, keepdims=True)

    def extract(X: Any) -> Any:
        powers = power(spectra(resample(X))[..., :bins])
        powers /= powers[..., edges[0] :].mean((1, 2), keepdims=True)
        linear = powers @ bands + 1e-3
        logs = np.log(linear)
        levels = logs.mean(1, keepdims=True)
        logs -= levels
        smooth, wide = over_time.T @ logs, logs @ by_three
        near = weights[(wide[..., 4:].mean(-1) @ twice).argmax(1)]
        shares, around = (near[:, :1] @ linear * widths) @ by_two, (near[:, 1:4] + near[:, 4:]) @ wide
        flux = np.abs((smooth[:, 5:] - smooth[:, :-5]) @ by_three).mean(1) + 0.01
        ripple = ((smooth[:, None] @ ripples) ** 2).mean(2) @ by_six + 1e-4
        broad = wide.reshape(len(X), frames, 4, 4).mean(-1)
        modulation = rates.T @ fft.dct(broad, axis=1) ** 2 / (2 * frames) + 1e-4
        blocks = np.log(powers[:, : frames // 4 * 4].reshape(len(X), -1, 4, bins).mean(2) + 1e-3)
        fine = ((blocks.reshape(-1, bins) @ detail).reshape(blocks.shape) ** 2).mean(1) @ wide_bands + 1e-2
        logged = joined(flux, ripple, modulation, (blocks.mean(1) @ peaks) ** 2 @ wide_bands + 1e-3, fine)
        shares = np.sqrt(shares / shares.sum(-1, keepdims=True))
        return joined(levels - levels.mean(-1, keepdims=True), shares, around, np.log(logged))

    return extract


def papers_six(library: str, _: Any) -> Extract:
    halve, bins = resampler(library, RATE, RATE // 2), np.arange(128, dtype=np.float32)

    def extract(X: Any) -> Any:
        slow = halve(X)
        blocks = slow[:, : slow.shape[1] // 256 * 256].reshape(len(X), -1, 256)
        whole = power(fft.rfft(blocks))
        shares = whole[..., :128] / whole[..., :128].sum(-1, keepdims=True)
        bandwidth = np.sqrt(shares @ bins**2 - (shares @ bins) ** 2)
        roll_off = (shares.cumsum(-1) >= 0.85).argmax(-1)
        cepstrum = fft.irfft(np.log(whole + 1e-10 * whole.sum(-1, keepdims=True)))[..., 20:128].max(-1) / 2
        bands = shares[..., 32:64].sum(-1), shares[..., 64:].sum(-1)
        return np.stack([(blocks * blocks).mean(-1), bandwidth, roll_off, cepstrum, *bands], -1).mean(1)

    return extract

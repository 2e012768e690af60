"""The cheapest route from corner to corner of simulated costs. Both must find the same cost."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from scipy.ndimage import gaussian_filter

from .harness import OURS, Row, Setup, Trial
from .tools import Array


@cache
def costs(side: int) -> Array:
    """From 1 to 10, on cells of a metre."""
    noise = gaussian_filter(np.random.default_rng(0).standard_normal((side, side)), 6)
    return np.asarray(1 + 9 / (1 + np.exp(-2 * noise / noise.std())), np.float32)


def ours(side: int, threads: int) -> Trial:
    import groundsense

    plan = partial(groundsense.plan, costs(side), (0.5, 0.5), (side - 0.5, side - 0.5), cell=1, threads=threads)
    return Trial(plan, lambda route: f"cost {route.cost:.6g}")


def with_skimage(side: int) -> Trial:
    from skimage.graph import route_through_array

    return Trial(
        partial(route_through_array, costs(side), (side - 1, 0), (0, side - 1)), lambda own: f"cost {own[1]:.6g}"
    )


def rows(setup: Setup) -> Iterator[Row]:
    for side in setup.sizes(128, 512, 2048):
        contenders = {OURS: partial(ours, side, setup.threads), "scikit-image": partial(with_skimage, side)}
        yield Row("a route", f"{side} x {side} cells", contenders)

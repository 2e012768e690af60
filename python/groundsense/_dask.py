"""Carries a job's shares to a Dask cluster's workers, and their results back."""

from __future__ import annotations

import asyncio
import pickle
from collections import deque
from typing import Any

from . import _native

Share = tuple[list[str], dict[str, tuple[str, object]], bool]

# Each share lists the files anew, so they are few; but enough to even out the load, and to lose little with a worker.
_SHARES_A_THREAD = 8
_GLANCE_S = 0.1


def _work(share: bytes, threads: int, units: list[int]) -> bytes:
    words, inputs, wants_all = pickle.loads(share)
    return _native.run_share(words, inputs, wants_all, threads, units)


class Gathering:
    """Dask runs a lost worker's shares again, so none is missed or counted twice."""

    def __init__(self, client: Any, share: Share, threads: int | None) -> None:
        self._client, self._threads = client, threads or 1
        # Dask's own serialising gives back arrays that are not aligned.
        packed = pickle.dumps(share)
        # A task, unlike scattered data, outlives the worker that holds its result.
        self._share = client.submit(lambda: packed, pure=False)
        self._waiting: deque[Any] = deque()

    def start(self, units: list[int]) -> int:
        """Hand out `units`, and return the number of shares."""
        count = min(len(units), _SHARES_A_THREAD * max(1, sum(self._client.nthreads().values())))
        for at in range(count):
            own = units[at * len(units) // count : (at + 1) * len(units) // count]
            self._waiting.append(self._client.submit(_work, self._share, self._threads, own, pure=False))
        return count

    def next(self) -> bytes | None:
        """The next share's result, or None if it takes longer than a glance."""
        try:
            self._waiting[0].exception(timeout=_GLANCE_S)
        except (TimeoutError, asyncio.TimeoutError):
            return None
        return bytes(self._waiting.popleft().result())

    def close(self) -> None:
        self._client.cancel([self._share, *self._waiting])

"""How a module declares its rows, and how they are timed.

A module has `rows(setup) -> Iterator[Row]`, and its name is in `__main__.MODULES`:

    def rows(setup: Setup) -> Iterator[Row]:
        for count in setup.sizes(1_000, 100_000):
            yield Row("sort", f"{count} values", {OURS: partial(ours, count), "polars": partial(with_polars, count)})

    def with_polars(count: int) -> Trial:
        import polars                          # a peer that is not installed is skipped
        values = polars.Series(made(count))    # not timed; `made` is cached, so that all get the same input
        return Trial(values.sort, lambda result: f"{100 * share_in_order(result):.1f} %")

Rows that were not selected are never prepared, so costly work belongs in the contenders.
"""

import gc
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

OURS = "groundsense"
"""The name of our own contender. All others are peers."""

SHORTEST_TURN_S = 0.02
MOST_TURNS = 7

Size = TypeVar("Size")


@dataclass(frozen=True)
class Setup:
    """What the command line asked for."""

    threads: int
    """Already in force for OpenMP, BLAS, numba, polars and rayon. Pass it to whatever takes a count of its own."""
    quick: bool
    data: Path | None
    """The folder of public sets. Without it, the data is simulated."""
    scratch: Path
    """A folder that lasts for the run."""

    def sizes(self, small: Size, *larger: Size) -> tuple[Size, ...]:
        """All of them, or with `--quick` only the first."""
        return (small,) if self.quick else (small, *larger)


@dataclass(frozen=True)
class Trial:
    """One contender, ready to be timed."""

    run: Callable[[], Any]
    """The work. It is called many times."""
    accuracy: Callable[[Any], str] = lambda _: ""
    """A few words on how good a result of `run` is. Not timed."""
    units: int = 1
    """How many queries or epochs one `run` does. The time is given for one."""


@dataclass(frozen=True)
class Row:
    """One job on one input."""

    job: str
    input: str
    contenders: Mapping[str, Callable[[], Trial]]
    """By name, what prepares each. It imports its own library."""


@dataclass
class Outcome:
    """What was measured of a row, by contender."""

    row: Row
    seconds: dict[str, float] = field(default_factory=dict)
    accuracy: dict[str, str] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    """The module that a skipped contender lacks."""


def _seconds_a_call(run: Callable[[], Any], calls: int, clock: Callable[[], float]) -> float:
    began = clock()
    for _ in range(calls):
        run()
    return (clock() - began) / calls


def measure(row: Row, clock: Callable[[], float], budget_s: float) -> Outcome:
    """Each contender's best time. They take turns, so that a busy moment of the machine falls on all.

    The first call gives the result that is scored, and warms caches and compilers. Each contender then has at least
    one more turn, and further ones until it has used `budget_s`.
    """
    outcome, trials, calls, spent = Outcome(row), {}, {}, {}
    for name, prepare in row.contenders.items():
        try:
            trial = prepare()
            began = clock()
            result = trial.run()
        except ModuleNotFoundError as error:
            outcome.missing[name] = str(error.name)
            continue
        first = clock() - began
        trials[name], spent[name], calls[name] = trial, first, math.ceil(SHORTEST_TURN_S / max(first, 1e-6))
        outcome.seconds[name], outcome.accuracy[name] = first / trial.units, trial.accuracy(result)
    gc.collect()
    for turn in range(MOST_TURNS):
        for name, trial in trials.items():
            if turn == 0 or spent[name] < budget_s:
                seconds = _seconds_a_call(trial.run, calls[name], clock)
                spent[name] += seconds * calls[name]
                calls[name] = math.ceil(SHORTEST_TURN_S / max(seconds, 1e-6))
                outcome.seconds[name] = min(outcome.seconds[name], seconds / trial.units)
    return outcome

"""The data sets of a run, the smaller first: the public ones, or simulated ones of about their size."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from . import simulated
from .harness import Setup


@dataclass(frozen=True)
class DataSet:
    name: str
    make: Callable[[], Path]

    @cached_property
    def path(self) -> Path:
        """Its manifest, or its robot's folder."""
        if not (path := self.make()).exists():
            raise SystemExit(f"{path} is missing; docs/benchmarks/speed.md gives the layout of --data")
        return path


def public(setup: Setup, paths: dict[str, str]) -> list[DataSet]:
    """None without `--data`."""
    return [DataSet(name, (setup.data / path).absolute) for name, path in paths.items()] if setup.data else []


@cache
def terrain(setup: Setup) -> list[DataSet]:
    return public(setup, {"Vulpi": "terrain/vulpi/imu.csv", "BorealTC": "terrain/borealtc/imu.csv"}) or [
        DataSet("15 simulated minutes", lambda: simulated.terrain(setup.scratch / "few-runs", 15, 3)),
        DataSet("75 simulated minutes", lambda: simulated.terrain(setup.scratch / "many-runs", 75, 5)),
    ]


@cache
def vehicles(setup: Setup) -> list[DataSet]:
    return public(
        setup, {"Tampere": "vehicle/tampere/clips.csv", "IDMT, car and truck": "vehicle/idmt/car_truck.csv"}
    ) or [
        DataSet("150 simulated clips", lambda: simulated.vehicles(setup.scratch / "few-clips", 150)),
        DataSet("1500 simulated clips", lambda: simulated.vehicles(setup.scratch / "many-clips", 1500)),
    ]


@cache
def robots(setup: Setup) -> list[DataSet]:
    """The paper's patch has 8 points to a side for the first, and 16 for the second."""
    return public(setup, {"simulated hexapod": "cost/hexapod", "simulated rover": "cost/rover"}) or [
        DataSet("simulated walker", lambda: simulated.robot(setup.scratch / "walker", 0.5, 0.5, 200)),
        DataSet("simulated rover", lambda: simulated.robot(setup.scratch / "rover", 1.0, 0.67, 200)),
    ]

"""Scores groundsense and the peer pipelines on held-out data, and prints a Markdown table."""

import argparse
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from . import report, sets
from .harness import OURS, Setup
from .scoring import cost, terrain, vehicle
from .sets import DataSet
from .tools import PEER, tool

Scorer = Callable[..., dict[str, str]]
JOBS = {"terrain": "terrain", "vehicle": "vehicle", "count": "vehicle", "cost": "cost"}


def cases(part: str, setup: Setup) -> Iterator[tuple[DataSet, Scorer]]:
    if part == "terrain":
        more = {"BorealTC with wheels": "terrain/borealtc/imu_wheels.csv", "NCSU": "terrain/ncsu/imu.csv"}
        yield from ((data, terrain.score) for data in [*sets.terrain(setup), *sets.public(setup, more)])
    elif part == "vehicle":
        more = {"IDMT, four classes": "vehicle/idmt/four_classes.csv"}
        yield from ((data, vehicle.score) for data in [*sets.vehicles(setup), *sets.public(setup, more)])
    elif part == "count":
        yield sets.vehicles(setup)[0], vehicle.score_counts
    else:
        robots = sets.robots(setup)
        yield from ((own, partial(cost.score, other=other.path)) for own, other in (robots, robots[::-1]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.accuracy", description=__doc__)
    parser.add_argument("part", choices=JOBS)
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the public sets (default: simulated data)")
    parser.add_argument("--match", default="", type=re.compile, metavar="REGEX", help="only sets whose name fits")
    parser.add_argument("--preset", choices=["paper"], help="for groundsense")
    parser.add_argument("--peer-classifier", choices=["logistic", "svm", "boosted", "blend"])
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    options = {
        OURS: {"preset": args.preset},
        PEER: {"classifier": args.peer_classifier} if args.peer_classifier else {},
    }
    print(report.header("Data", "Figure", OURS, "Peer"), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for data, scorer in cases(args.part, setup := Setup(1, False, args.data, Path(scratch))):
            if args.match.search(data.name):
                ours, peers = (
                    scorer(tool(name, JOBS[args.part]), data.path, setup.scratch, **own)
                    for name, own in options.items()
                )
                print("\n".join(report.line((data.name, name, ours[name], peers[name])) for name in ours), flush=True)


if __name__ == "__main__":
    main()

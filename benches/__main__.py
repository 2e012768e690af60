"""Times groundsense beside its peers, and prints a Markdown table. docs/benchmarks/speed.md gives the method."""

import argparse
import importlib
import os
import re
import tempfile
import time
import warnings
from pathlib import Path

from . import report
from .harness import Setup, measure

MODULES: tuple[str, ...] = ("classifiers", "features", "network", "routes", "jobs", "reading")
POOLS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMBA_NUM", "POLARS_MAX", "RAYON_NUM")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(MODULES)} (default: all)")
    parser.add_argument(
        "--match", default="", type=re.compile, metavar="REGEX", help="only rows whose job or input fits"
    )
    parser.add_argument("--threads", default=1, type=int, help="for every contender (default: 1)")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the public sets (default: simulated data)")
    parser.add_argument("--quick", action="store_true", help="only the small inputs, and fewer turns")
    parser.add_argument("--cpu-time", action="store_true", help="time by CPU seconds, for a machine that is busy")
    args = parser.parse_args()
    if unknown := sorted(set(args.parts) - set(MODULES)):
        parser.error(f"no part is called {unknown[0]}; choose from {', '.join(MODULES)}")
    if args.threads < 1:
        parser.error("--threads must be 1 or more")
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    return args


def main() -> None:
    args = arguments()
    # The libraries size their pools on import, so none is imported before this.
    os.environ.update({f"{pool}_THREADS": str(args.threads) for pool in POOLS})
    warnings.simplefilter("ignore")
    clock, kind = (time.process_time, "CPU") if args.cpu_time else (time.perf_counter, "wall")
    print(report.machine())
    data = "the public sets where one is named, else simulated" if args.data else "simulated"
    print(f"Threads: {args.threads}. Clock: {kind} time. Data: {data}.")
    print(f"\n{report.HEADER}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(args.threads, args.quick, args.data and args.data.resolve(), Path(scratch))
        for name in args.parts or MODULES:
            for row in importlib.import_module(f"{__package__}.{name}").rows(setup):
                if args.match.search(f"{row.job} {row.input}"):
                    print(report.row(measure(row, clock, budget_s=0.2 if args.quick else 1.0)), flush=True)


if __name__ == "__main__":
    main()

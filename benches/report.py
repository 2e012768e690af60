"""Writes outcomes as a Markdown table, under a line that names the machine and the versions."""

import os
import platform
import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import cpuinfo

from .harness import OURS, Outcome


def line(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def header(*titles: str) -> str:
    return f"{line(titles)}\n|{'---|' * len(titles)}"


HEADER = header("Job", "Input", OURS, "Fastest peer", "Ratio", "Other peers")


def machine() -> str:
    """The processor, the system, and the version of each installed package of requirements.txt."""
    listed = re.findall(r"^[\w-]+", Path(__file__).with_name("requirements.txt").read_text(), re.MULTILINE)
    versions = [f"{name} {found.version}" for name in (OURS, *listed) for found in metadata.distributions(name=name)]
    cpu = cpuinfo.get_cpu_info()
    vectors = next((f", {flag}" for flag in ("avx512f", "avx2", "asimd") if flag in cpu.get("flags", ())), "")
    return (
        f"{cpu.get('brand_raw', platform.machine())} ({os.cpu_count()} cores{vectors}), {platform.system()}, "
        f"Python {platform.python_version()}, {', '.join(versions)}."
    )


def _rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):g}"


def _time(seconds: float) -> str:
    scale, unit = next(own for own in ((1, "s"), (1e3, "ms"), (1e6, "µs")) if seconds * own[0] >= 1 or own[0] == 1e6)
    return f"{_rounded(seconds * scale, 3)} {unit}"


def row(outcome: Outcome) -> str:
    """The ratio is the fastest peer's time over ours. A loss is bold."""

    def figures(name: str) -> str:
        return _time(outcome.seconds[name]) + (f" ({outcome.accuracy[name]})" if outcome.accuracy[name] else "")

    if OURS in outcome.missing:
        return line(
            (outcome.row.job, outcome.row.input, f"skipped: `{outcome.missing[OURS]}` is not installed", *[""] * 3)
        )
    ranked = sorted(outcome.seconds.keys() - {OURS}, key=outcome.seconds.__getitem__)
    peers = [f"{name} {figures(name)}" for name in ranked]
    skipped = [f"{name} skipped: `{module}` is not installed" for name, module in outcome.missing.items()]
    fastest, verdict = "", ""
    if ranked:
        ratio = outcome.seconds[ranked[0]] / outcome.seconds[OURS]
        fastest, verdict = peers[0], _rounded(ratio, 2) if ratio >= 1 else f"**{_rounded(ratio, 2)}**"
    return line((outcome.row.job, outcome.row.input, figures(OURS), fastest, verdict, "; ".join(peers[1:] + skipped)))

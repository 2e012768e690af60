"""Runs a model on an emulated Cortex-M4F and on the desktop, and fails if their answers differ.

terrain takes CSV files of evenly spaced samples at the model's rate, with the model's channels as columns.
count and classify take 16-bit WAV files at 16 kHz, and use their first channel.
"""

import argparse
import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import wave
from array import array
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TOLERANCE = 1e-3
SOUND_RATE = 16_000
QEMU = "qemu-system-arm -M mps2-an386 -display none -serial none -monitor none -nic none -icount shift=0"
SEMIHOSTING = "-chardev stdio,id=out -semihosting-config enable=on,target=native,chardev=out"

Rows = list[list[str]]


def output(command: list[Any], folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stdout[-300:]}{done.stderr}")
    return done.stdout


def emulate(folder: Path, samples: bytes, arguments: str = "") -> Rows:
    (folder / "input").write_bytes(samples)
    command = [*QEMU.split(), *SEMIHOSTING.split(), "-kernel", "image.elf", "-append", arguments]
    return list(csv.reader(output(command, folder).splitlines(keepends=True)))


def frames_of(path: Path, channels: list[str]) -> tuple[bytes, float]:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    frames = array("f", (float(row[name]) for row in rows for name in channels))
    return frames.tobytes(), float(rows[-1]["time"]) - float(rows[0]["time"])


def first_channel(path: Path, copy: Path) -> tuple[bytes, float]:
    with wave.open(str(path)) as sound:
        if (sound.getsampwidth(), sound.getframerate()) != (2, SOUND_RATE):
            sys.exit(f"{path} is not 16-bit sound at {SOUND_RATE} Hz")
        samples = array("h", sound.readframes(sound.getnframes()))[:: sound.getnchannels()]
    with wave.open(str(copy), "wb") as mono:
        mono.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        mono.writeframes(samples.tobytes())
    return samples.tobytes(), len(samples) / SOUND_RATE


def compare(job: str, desktop: dict[str, str], device: list[str], tally: Counter[str]) -> float:
    """Tallies how two answers differ, and returns the largest difference of a probability."""
    _, place, status, label, *millionths = device
    own = [int(value) / 1e6 for value in millionths]
    tally["answers"] += 1
    # Only the desktop listens around a clip for a second vehicle.
    tally["other_statuses"] += status != desktop["status"] and (job, desktop["status"]) != ("classify", "overlap")
    if label != desktop.get("label", ""):
        first, second = sorted(own)[:-3:-1]
        tally["near_ties" if first - second <= 2 * TOLERANCE else "other_labels"] += 1
    if job == "count":
        tally["other_times"] += abs(int(place) / SOUND_RATE - float(desktop["time"])) > 1e-3
        return abs(max(own) - float(desktop["confidence"])) if own else 0.0
    theirs = [float(value) for name, value in desktop.items() if name.startswith("p_")]
    return max(abs(a - b) for a, b in zip(own, theirs, strict=True))


def stated(part: str, has_neighbours: bool) -> dict[str, int]:
    """The bounds that groundsense-core states for the library."""
    source = (HERE.parent / "crates/core/src/stream/footprint.rs").read_text()
    code, stack = re.findall(rf"const {part.upper()}: Self =\s+Self {{ code: (\w+), stack: (\w+),", source)[0]
    more = re.findall(r"const NEIGHBOURS: usize = (\w+);", source)[0]
    return {"code": int(code) + has_neighbours * int(more), "stack": int(stack)}


def measure(options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    # The Makefile writes the model's path into a command and into assembly, so it gets a plain one.
    copy = options.model and shutil.copy(options.model, folder / "copy.model")
    job, model = options.job, [copy] if copy else []
    part = "terrain" if job == "terrain" else "vehicle"
    settings = {"JOB": part, "IMAGE": folder / "image.elf", "LIBRARY": options.library, "MODEL": copy}
    settings |= {"FLASH": options.flash, "RAM": options.ram}
    output(["make", "-f", HERE / "Makefile", *(f"{name}={value}" for name, value in settings.items() if value)])
    channels = emulate(folder, b"")[0][1:] if job == "terrain" else []
    tally: Counter[str] = Counter()
    most: dict[str, int] = {}
    seconds = difference = instructions = 0.0
    for path in options.files:
        if job == "terrain":
            (samples, duration), command = frames_of(path, channels), ["terrain", "classify", *model, path]
        else:
            samples, duration = first_channel(path, folder / "mono.wav")
            flag = ["--model"] if job == "count" and model else []
            command = ["vehicle", job, *flag, *model, folder / "mono.wav"]
        desktop = list(csv.DictReader(output([options.tool, *command]).splitlines(keepends=True)))
        rows = emulate(folder, samples, "clip" if job == "classify" else "")
        device = [row for row in rows if row[0] == "answer"]
        if len(device) != len(desktop):
            sys.exit(f"{path}: {len(desktop)} answers on the desktop, and {len(device)} on the device")
        difference = max([difference, *(compare(job, *pair, tally) for pair in zip(desktop, device, strict=True))])
        figures = {row[1]: int(row[2]) for row in rows if row[0] == "figure"}
        seconds, instructions = seconds + duration, instructions + figures.pop("instructions")
        most = {name: max(figure, most.get(name, 0)) for name, figure in figures.items()}

    each_second = round(instructions / seconds)
    faults = [name for name in ("other_labels", "other_statuses", "other_times") if tally[name]]
    bounds = stated(part, options.neighbours)
    faults += [f"{name} exceeds the stated {bound}" for name, bound in bounds.items() if most[name] > bound]
    faults += ["no answers"] * (not tally["answers"]) + ["probabilities"] * (difference > TOLERANCE)
    faults += ["instructions"] * (each_second > options.most_instructions)
    totals = {"seconds": round(seconds), "instructions_each_second": each_second}
    return {"job": job, **tally, "largest_difference": round(difference, 6), **totals, **most, "faults": faults}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["terrain", "count", "classify"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", type=Path, help="only count does without one")
    parser.add_argument("--tool", default="groundsense", help="the desktop's command")
    parser.add_argument("--library", help="libgroundsense.a, built for thumbv7em-none-eabihf")
    parser.add_argument("--neighbours", action="store_true", help="the library was built with that feature")
    parser.add_argument("--flash", help="the flash to fit, such as 128K")
    parser.add_argument("--ram", help="the RAM to fit, such as 16K")
    parser.add_argument("--most-instructions", type=float, default=float("inf"), help="for each second of input")
    with tempfile.TemporaryDirectory() as folder:
        result = measure(parser.parse_args(), Path(folder))
    print(json.dumps(result))
    sys.exit(bool(result["faults"]))


if __name__ == "__main__":
    main()

"""Measures the terrain node's latency and memory, on the demo's simulated drive brought to 400 Hz.

.ci/loopback target/ci-python/bin/python crates/ros2/tests/measure.py DEMO_FOLDER [latency|memory] [urgent]

`urgent` gives the node and its peer real-time priority while latency is measured, for a computer that has other work.
"""

import gc
import json
import os
import struct
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from cyclonedds.core import InstanceState, ReadCondition, SampleState, ViewState, WaitSet
from graph import Graph, command, until
from messages import Imu, SpeedLimit, String, imu

RATE = 400
BEGAN = 1_700_000_000
SPEEDS = "--speeds=asphalt=1.5,grass=1,gravel=0.6,sand=0.3"


def at_rate(path):
    rows = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, 7))
    values = 4 * np.fft.irfft(np.fft.rfft(rows, axis=0), 4 * len(rows), axis=0)
    return values + np.random.default_rng(0).normal(0, [0.01] * 3 + [4e-4] * 3, values.shape)


def train(demo, folder):
    for path in demo.glob("logs/*/*.csv"):
        values, saved = at_rate(path), folder / path.relative_to(demo)
        saved.parent.mkdir(parents=True, exist_ok=True)
        rows = np.column_stack([np.arange(len(values)) / RATE, values])
        np.savetxt(saved, rows, "%.6f", ",", header="time,ax,ay,az,wx,wy,wz", comments="")
    command("terrain", "train", folder / "logs", f"--model-rate={RATE}", "-o", folder / "model")
    return folder / "model"


class Drive:
    """Sends the drive round and round. Its messages are serialised beforehand, since Python is slow at that."""

    def __init__(self, graph, demo):
        self.bodies = [imu(0, values).serialize() for values in at_rate(demo / "drive.csv")]
        self.writer, self.message = graph.writer("/imu", Imu), imu(0, [0] * 6)

    def send(self, number):
        body, (second, part) = self.bodies[number % len(self.bodies)], divmod(number, RATE)
        stamped = body[:4] + struct.pack("<iI", BEGAN + second, part * 10**9 // RATE) + body[12:]
        self.message.serialize = lambda **_: stamped
        self.writer.write(self.message)


def latency(graph, demo, model, model_rate, seconds=60):
    """From just before a window's last sample is written until Cyclone hands over its answer."""
    graph.start("terrain", model, SPEEDS)
    answers = graph.listen("/terrain/answer", String).reader
    drive, arrival, sent, taken = Drive(graph, demo), WaitSet(graph.participant), [], []
    arrival.attach(ReadCondition(answers, SampleState.NotRead | ViewState.Any | InstanceState.Any))
    gc.disable()
    start = time.monotonic()
    for number in range(seconds * RATE):
        while (left := start + number / RATE - time.monotonic()) > 0:
            if arrival.wait(int(left * 1e9)):
                now = time.monotonic()
                taken += [(now, own.data) for own in answers.take(16)]
        sent.append(time.monotonic())
        drive.send(number)
    gc.enable()
    last = [round((json.loads(text)["end"] - BEGAN - 1 / model_rate) * RATE) for _, text in taken]
    delays = 1e3 * (np.array([now for now, _ in taken]) - np.array(sent)[last])
    median, high, most = np.percentile(delays, [50, 99, 100])
    print(
        f"model of {model_rate} Hz: {len(delays)} answers, {np.mean(delays <= 5):.1%} within 5 ms; "
        f"median {median:.2f} ms, 99 % {high:.2f} ms, most {most:.2f} ms; load {os.getloadavg()[0]:.1f}"
    )


def memory(graph, demo, model):
    node = graph.start("terrain", model, SPEEDS, "--timeout=5")
    answers, limits = graph.listen("/terrain/answer", String), graph.listen("/speed_limit", SpeedLimit)
    drive, count, reached, start = Drive(graph, demo), 0, BEGAN, time.monotonic()
    process = Path(f"/proc/{node.process.pid}")

    def has_caught_up(second):
        nonlocal count, reached
        if rows := answers.rows():
            count, reached = count + len(rows), rows[-1]["end"]
            del answers.kept[: len(rows)]
        limits.clear()
        return reached > BEGAN + second - 2

    for second in range(3600):
        for number in range(second * RATE, (second + 1) * RATE):
            drive.send(number)
        until(lambda second=second: has_caught_up(second))
        if second % 300 == 299:
            resident = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
            print(f"{(second + 1) // 60:2} min: {resident / 1e6:.1f} MB, {count} answers", flush=True)
    used = sum(map(int, (process / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")
    print(f"replayed in {time.monotonic() - start:.0f} s, with {used:.0f} s of the node's CPU")
    node.stop()


def main(demo, *parts):
    demo = Path(demo)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "memory" not in parts or "latency" in parts:
            for model, rate in [(train(demo, folder), RATE), (demo / "terrain.model", 100)]:
                if "urgent" in parts:
                    os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(1))
                with Graph(folder) as graph:
                    latency(graph, demo, model, rate)
                os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        if "latency" not in parts or "memory" in parts:
            with Graph(folder) as graph:
                memory(graph, demo, demo / "terrain.model")


if __name__ == "__main__":
    main(*sys.argv[1:])

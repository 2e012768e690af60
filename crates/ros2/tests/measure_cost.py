"""Prints the cost node's CPU time and memory: .ci/ros -s crates/ros2/tests/measure_cost.py"""

import os
import pathlib
import re
import struct
import time

import numpy as np
import pytest
from graph import LATCHED, RELIABLE
from maps import GridMap, OccupancyGrid, PointCloud2, TFMessage, cloud, field, grid_map, transform
from messages import seconds

MAPS = 20


def used(node):
    """Its CPU seconds, and its megabytes now."""
    folder = pathlib.Path(f"/proc/{node.process.pid}")
    ticks = sum(map(int, (folder / "stat").read_text().split()[13:15]))
    return ticks / os.sysconf("SC_CLK_TCK"), int(re.search(r"VmRSS:\s*(\d+)", (folder / "status").read_text())[1]) / 1e3


@pytest.mark.parametrize("source", ["map", "cloud"])
def test_each_input_gives_a_cost_map(graph, demo, source):
    node = graph.start("cost", demo / "robots/rover.model", "--threads", 1, "--rate", 1000)
    levels, heights = graph.listen("/cost/costmap", OccupancyGrid, LATCHED), field(demo)[:200, :200]
    tf = graph.writer("/tf", TFMessage, RELIABLE)
    if source == "map":
        writer, sent = graph.writer("/elevation_map", GridMap, RELIABLE), grid_map(0, heights)
    else:
        rows, cols = np.random.default_rng(1).uniform(0, 200, (2, 65536))
        points = np.c_[cols * 0.075 - 7.5, 7.5 - rows * 0.075, heights[rows.astype(int), cols.astype(int)]]
        writer, sent = graph.writer("/points", PointCloud2, RELIABLE), cloud(0, "base_link", points)
    marks, body = [], sent.serialize(use_version_2=False)
    for _ in range(3):
        began = time.monotonic()
        for stamp in (1 + len(marks) * MAPS + np.arange(MAPS)) / 10:
            tf.write(transform(stamp, "odom", "base_link", 0.0, 0.0))
            # Python takes longer to serialise a message than the node to answer it.
            head = body[:4] + struct.pack("<2I", *divmod(round(stamp * 1e9), 10**9))
            sent.serialize = lambda head=head, **_: head + body[12:]
            writer.write(sent)
            assert levels.first(lambda own, stamp=stamp: seconds(own.header.stamp) > stamp - 0.01).info.width == 200
            levels.clear()
        marks.append((*used(node), time.monotonic() - began))
    cpu, memory, wall = np.transpose(marks)
    print(f"\n{source}: CPU ms {np.diff(cpu) / MAPS * 1e3}, round trip ms {wall / MAPS * 1e3}, MB {memory}")

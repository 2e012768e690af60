"""`ros terrain` against Fast DDS, which is ROS 2's default."""

import subprocess
from pathlib import Path

import pytest
from graph import PATIENCE, command
from messages import SpeedLimit, String, imu
from test_terrain import BEGAN, SPEEDS, load, within


@pytest.mark.skipif(not Path("/usr/include/fastrtps").exists(), reason="needs Debian's libfastrtps-dev")
def test_a_replayed_recording_gives_the_commands_classes(graph, demo, tmp_path):
    source = Path(__file__).with_name("fastdds_peer.cpp")
    subprocess.run(["g++", source, "-o", tmp_path / "peer", "-lfastrtps", "-lfastcdr"], check=True)
    graph.start("terrain", demo / "terrain.model", SPEEDS, "--timeout=5")
    messages = [imu(BEGAN + moment, values).serialize() for moment, *values in load(demo / "drive.csv")[:2000]]
    words = [tmp_path / "peer", str(graph.domain), str(len(messages[0]))]
    done = subprocess.run(words, input=b"".join(messages), capture_output=True, check=True, timeout=2 * PATIENCE)
    classes, limits = (map(bytes.fromhex, line.split()) for line in done.stdout.decode().splitlines()[-2:])
    expected = within(command("terrain", "classify", demo / "terrain.model", demo / "drive.csv"), 20)
    assert [String.deserialize(own).data for own in classes] == [row["label"] for row in expected]
    assert {0.3, 1.5} <= {SpeedLimit.deserialize(own).speed_limit for own in limits}

"""Names, parameters and the environment, as launch files pass them."""

import subprocess

import pytest
from cyclonedds.idl.types import array, sequence, uint8
from graph import LATCHED, PATIENCE
from messages import Imu, SpeedLimit, String, message

PARAMETERS = """
/**:
  ros__parameters:
    speeds: {asphalt: 100%, grass: 50%, gravel: 40%, sand: 30%}
    wheel_base: 0.4
robot:
  ground:
    ros__parameters:
      model: %s
      topic: !!python/tuple [a, b]
      speeds: {sand: 20%}
/other/ground:
  ros__parameters:
    speeds: {sand: 5%}
"""


def test_a_launch_files_command_line(graph, demo, tmp_path):
    (tmp_path / "p.yaml").write_text(PARAMETERS.replace("%s", str(demo / "terrain.model")))
    remaps = ["__node:=ground", "__ns:=/robot", "other:imu:=/wrong", "ground:imu:=imu/raw", "~/status:=/state"]
    words = ["--ros-args", "--log-level", "info", "--ros-args", *(word for own in remaps for word in ("-r", own))]
    node = graph.start(
        "terrain", *words, "--params-file", tmp_path / "p.yaml", "-p", "speeds.grass:=10%", "--", "--hold=1"
    )
    limit = graph.listen("/robot/speed_limit", SpeedLimit).first()
    assert (limit.percentage, limit.speed_limit) == (True, 10)
    graph.listen("/state", String).first(lambda own: own.data == "silent")
    _stray = graph.writer("/camera/imu", Imu, waits=False)
    status = graph.diagnosis(
        "/robot/imu/raw is silent: nobody publishes it, but there is sensor_msgs/Imu on /camera/imu"
    )
    assert status.name == "/robot/ground"
    assert "no parameter wheel_base" in node.log()


@pytest.mark.parametrize(("distribution", "size"), [("humble", 24), ("jazzy", 16)])
def test_the_node_is_listed_in_the_graph(graph, demo, distribution, size):
    gids = sequence[gid := message("rmw_dds_common/Gid", data=array[uint8, size])]
    info = message("rmw_dds_common/NodeEntitiesInfo", namespace=str, name=str, readers=gids, writers=gids)
    census = message("rmw_dds_common/ParticipantEntitiesInfo", gid=gid, nodes=sequence[info])
    graph.start("terrain", demo / "terrain.model", "--ros-args", "-r", "__ns:=/a", ROS_DISTRO=distribution)
    (own,) = graph.listen("ros_discovery_info", census, LATCHED).first(lambda own: own.nodes[0].readers).nodes
    assert (own.namespace, own.name, len(own.readers), len(own.writers)) == ("/a", "terrain", 1, 5)


@pytest.mark.parametrize("setting", [{"ROS_LOCALHOST_ONLY": "1"}, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, {}])
def test_localhost_ties_every_socket_to_loopback(graph, demo, setting):
    node = graph.start("terrain", demo / "terrain.model", **setting)
    _writer = graph.writer("/imu", Imu)
    graph.listen("/terrain/status", String).first()
    listed = subprocess.run(["ss", "-uanp"], check=True, capture_output=True, text=True).stdout.splitlines()
    own = [line for line in listed if f"pid={node.process.pid}," in line]
    assert len(own) >= 5
    assert {"%lo:" in line for line in own} == {bool(setting)}


@pytest.mark.parametrize(
    ("words", "settings", "status", "cause"),
    [
        (["--speeds=asphalt=1,grass=1,gravel=1"], {}, 1, "the speeds miss sand"),
        (["--ros-args", "-r", "imu"], {}, 2, "name:=value"),
        (["--ros-args", "--hold=1"], {}, 2, "put it before --ros-args"),
        (["--ros-args", "-p", "hold:=soon"], {}, 2, "must be a number"),
        (["--ros-args", "--params-file", "none.yaml"], {}, 2, "none.yaml"),
        (["--ros-args", "-r", "imu:=my imu"], {}, 1, "not a topic's name"),
        ([], {"ROS_DOMAIN_ID": "233"}, 1, "from 0 to 232"),
        ([], {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}, 1, "could hear nobody"),
        ([], {"ROS_SECURITY_ENABLE": "true"}, 1, "nor encrypt"),
        ([], {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"}, 1, "only DDS"),
    ],
)
def test_what_cannot_work_is_refused(graph, demo, words, settings, status, cause):
    node = graph.start("terrain", demo / "terrain.model", *words, **settings)
    assert node.process.wait(PATIENCE) == status
    assert cause in node.log()

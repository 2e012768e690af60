"""`groundsense ros cost`: maps and clouds in, and costs and paths out."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from graph import LATCHED, PROGRAM, RELIABLE, SENSOR, until
from maps import (
    CELL,
    GridMap,
    OccupancyGrid,
    Path,
    PointCloud2,
    PoseStamped,
    TFMessage,
    centres,
    cloud,
    field,
    grid_map,
    layer,
    pose,
    transform,
)
from messages import header, seconds

CORNER = (-3.0, 12.5)


@pytest.fixture
def heights(demo):
    heights = field(demo)[40:130, 60:200].copy()
    heights[10:30, 100:125] = np.nan
    heights[50:60, 65:70] += 0.5
    return heights


@pytest.fixture
def model(demo):
    return demo / "robots/rover.model"


def saved(heights, folder):
    rows, cols = heights.shape
    head = (
        f"ncols {cols}\nnrows {rows}\nxllcorner {CORNER[0]}\nyllcorner {CORNER[1]}\ncellsize {CELL}\nNODATA_value -9999"
    )
    np.savetxt(folder / "heights.asc", np.nan_to_num(heights, nan=-9999), "%.9g", header=head, comments="")
    return folder / "heights.asc"


def run(*words):
    return subprocess.run([PROGRAM, *map(str, words)], check=True, capture_output=True, text=True).stdout


def stamped(stamp):
    return lambda own: abs(seconds(own.header.stamp) - stamp) < 1e-6


def test_a_moved_grid_map_gives_the_commands_costs(graph, model, heights, tmp_path):
    node = graph.start("cost", model, "--headings")
    layers, levels = graph.listen("/cost/grid_map", GridMap), graph.listen("/cost/costmap", OccupancyGrid)
    writer = graph.writer("/elevation_map", GridMap, RELIABLE)
    writer.write(sent := grid_map(7.5, heights, CORNER, start=(33, 71)))
    grid, costmap, file = layers.first(), levels.first(), saved(heights, tmp_path)
    assert grid.header == costmap.header == sent.header
    np.testing.assert_allclose(centres(grid), centres(sent))
    np.testing.assert_array_equal(layer(grid, "elevation"), heights)

    run("cost", "map", model, file, "-o", tmp_path / "cost.asc", "--uncertainty", tmp_path / "uncertainty.asc")
    run("cost", "map", model, file, "-o", tmp_path / "cost_90.asc", "--yaw", "90deg")
    for name in "cost", "uncertainty", "cost_90":
        own, written = layer(grid, name), np.loadtxt(tmp_path / f"{name}.asc", np.float32, skiprows=6)
        np.testing.assert_array_equal(np.isnan(own), written == -9999)
        np.testing.assert_array_equal(own[np.isfinite(own)], written[np.isfinite(own)])

    run("cost", "map", model, file, "-o", tmp_path / "nav2.yaml")
    expected = np.frombuffer((tmp_path / "nav2.pgm").read_bytes()[-heights.size :], np.int8).reshape(heights.shape)
    info = costmap.info
    np.testing.assert_array_equal(np.reshape(costmap.data, (info.height, info.width))[::-1], expected)
    assert {-1, 100} < set(costmap.data)
    assert (info.origin.position.x, info.origin.position.y, info.resolution) == pytest.approx((*CORNER, CELL))
    assert node.stop() == 0


def test_a_late_subscriber_a_restarted_publisher_and_time_jumping_back(graph, model, heights):
    graph.start("cost", model, "--rate", 1000)
    early = graph.listen("/cost/costmap", OccupancyGrid)
    for qos, stamps in (RELIABLE, range(100, 150)), (SENSOR, [200]), (LATCHED, [3]):
        writer = graph.writer("/elevation_map", GridMap, qos)
        for stamp in stamps:
            writer.write(grid_map(stamp, heights[:30, :40]))
            early.first(stamped(stamp))
        del writer
    graph.rejoin()
    late = graph.listen("/cost/costmap", OccupancyGrid, LATCHED)
    assert late.first(stamped(3)).data == early.all()[-1].data


def test_a_latched_map_from_before_the_node_is_used(graph, model, heights):
    writer = graph.writer("/elevation_map", GridMap, LATCHED, waits=False)
    writer.write(grid_map(1, heights))
    graph.start("cost", model)
    assert graph.listen("/cost/costmap", OccupancyGrid, LATCHED).first().info.width == heights.shape[1]


def test_each_goal_gets_the_commands_route_or_an_empty_path(graph, model, heights, tmp_path):
    node = graph.start("cost", model)
    paths, levels = graph.listen("/cost/path", Path), graph.listen("/cost/costmap", OccupancyGrid)
    goals, tf = graph.writer("/goal_pose", PoseStamped, RELIABLE), graph.writer("/tf", TFMessage, RELIABLE)
    goals.write(PoseStamped(header(0, "map"), pose(0, 0)))
    assert paths.first().poses == []
    tf.write(transform(5, "map", "odom", -2.0, 13.0, 0.0, np.pi / 2))
    tf.write(transform(5, "odom", "base_link", 2.01, -0.01))
    maps = graph.writer("/elevation_map", GridMap, RELIABLE)
    maps.write(grid_map(5, heights, CORNER))
    levels.first()
    goals.write(PoseStamped(header(0, "odom"), pose(1.51, -8.01, yaw=0.5)))
    goals.write(PoseStamped(header(0, "map"), pose(2.05, 15.1)))
    until(lambda: len(paths.all()) == 3, "the paths")
    _, path, blocked = paths.all()
    words = "plan", saved(heights, tmp_path), "--model", model, "--from=-1.99,15.01", "--to=6.01,14.51", "--json"
    route = json.loads(run(*words))["path"]
    points = [(own.pose.position.x, own.pose.position.y) for own in path.poses]
    np.testing.assert_allclose(points, [*route[:-1], (6.01, 14.51)], atol=1e-5)
    assert path.header.frame_id == "map"
    assert path.poses[-1].pose.orientation.z == pytest.approx(np.sin((0.5 + np.pi / 2) / 2))
    assert blocked.poses == []
    assert "no map or cloud has come yet" in node.log()
    assert "is on a step" in node.log()


def test_clouds_are_placed_by_tf_and_forgotten_when_time_jumps_back(graph, model):
    fixed = graph.writer("/tf_static", TFMessage, LATCHED, waits=False)
    fixed.write(transform(0, "base_link", "lidar", 0.25, 0.0, 0.5, np.pi / 2))
    graph.start("cost", model, "--size", 9, "--ros-args", "-r", "points:=/lidar/points")
    layers = graph.listen("/cost/grid_map", GridMap)
    tf, clouds = graph.writer("/tf", TFMessage, RELIABLE), graph.writer("/lidar/points", PointCloud2, SENSOR)

    def ground(x, y):
        return 0.1 * x + np.where((abs(x - 12) < 0.3) & (abs(y + 3) < 0.3), 0.5, 0.0)

    def see(stamp, robot_x, west):
        """The robot faces north, and so its lidar west."""
        x, y = (own.ravel() for own in np.meshgrid(np.arange(west, west + 2.5, 0.035), np.arange(-5, -2.5, 0.035)))
        clouds.write(cloud(stamp, "lidar", np.c_[robot_x - x, -3.75 - y, ground(x, y) - 1.5]))
        time.sleep(0.1)
        for apart in -0.05, 0.05:
            tf.write(transform(stamp + apart, "odom", "base_link", robot_x + apart, -4.0, 1.0, np.pi / 2))
        grid = layers.first(stamped(stamp))
        (x, y), heights = centres(grid), layer(grid, "elevation")
        assert grid.header.frame_id == "odom"
        assert np.nanquantile(abs(heights - ground(x, y)), 0.97) < 0.005
        return [layer(grid, "cost").flat[np.argmin(np.hypot(x - at, y + 3.75))] for at in (7.75, 12)]

    np.testing.assert_array_equal(see(100, 10.0, 10.75), [np.nan, np.inf])
    slope, box = see(110, 9.7, 6.5)
    assert 1 < slope < 2
    assert box == np.inf
    assert np.isnan(see(20, 9.7, 6.5)[1])


def test_a_map_without_heights_is_named_and_the_node_goes_on(graph, model, heights):
    node = graph.start("cost", model)
    levels, writer = graph.listen("/cost/costmap", OccupancyGrid), graph.writer("/elevation_map", GridMap, RELIABLE)
    writer.write(grid_map(1, heights, layer="z"))
    assert graph.diagnosis("choose with --layer among z").level == 2
    short = grid_map(2, heights)
    short.data[0].data.pop()
    writer.write(short)
    until(lambda: "a malformed grid_map_msgs/GridMap" in node.log())
    writer.write(grid_map(3, heights))
    assert stamped(3)(levels.first())


def test_a_subscriber_that_hangs_does_not_stop_the_maps(graph, model, heights):
    graph.start("cost", model, "--rate", 1000)
    levels, writer = (
        graph.listen("/cost/costmap", OccupancyGrid, LATCHED),
        graph.writer("/elevation_map", GridMap, RELIABLE),
    )
    script = f"""import graph, maps, os, signal
own = graph.DomainParticipant({graph.domain})
reader = graph.DataReader(own, graph.Topic(own, "rt/cost/costmap", maps.OccupancyGrid), graph.RELIABLE)
graph.Listener(reader).first()
os.kill(os.getpid(), signal.SIGKILL)"""
    # It counts as alive for longer than this test waits.
    settings = os.environ | {"CYCLONEDDS_URI": "<Discovery><LeaseDuration>80s</LeaseDuration></Discovery>"}
    with subprocess.Popen([sys.executable, "-c", script], cwd=os.path.dirname(__file__), env=settings) as other:
        until(lambda: writer.write(grid_map(1, heights[:30, :40])) or other.poll(), "the other subscriber to end")
    assert other.returncode == -9
    for stamp in range(2, 80):
        writer.write(grid_map(stamp, heights[:30, :40]))
        levels.first(stamped(stamp))

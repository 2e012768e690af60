"""`groundsense ros cost --learn`, with the demo's two simulated robots."""

import json
import re
import shutil
import subprocess
import time

import numpy as np
from graph import LATCHED, PROGRAM, RELIABLE, until
from maps import Bytes, Command, GridMap, OccupancyGrid, field, grid_map, pose
from messages import Dimension, Layout, Odometry, PoseWithCovariance, Twist, TwistWithCovariance, Vector3, header

MODELS = "/groundsense/cost_models"
STILL = Vector3(0.0, 0.0, 0.0)


def run(*words):
    return json.loads(subprocess.run([PROGRAM, *map(str, words), "--json"], check=True, capture_output=True).stdout)


def novice(name, trail, footprint, demo, folder):
    """A model from three seconds of driving."""
    (folder / "short.csv").write_text("".join(trail.read_text().splitlines(keepends=True)[:31]))
    lesson = "--map", demo / "robots/field.tif", "--cost", "velocity", "--footprint", footprint
    run("cost", "train", folder / "short.csv", *lesson, "-o", folder / f"{name}.model")
    return folder / f"{name}.model"


def drive(graph, name, heights, trail, is_stamped):
    """Replays three minutes. Each run of ten seconds starts somewhere else, with time back at zero."""
    maps, levels = (
        graph.writer(f"/{name}/elevation_map", GridMap, RELIABLE),
        graph.listen(f"/{name}/cost/costmap", OccupancyGrid),
    )
    maps.write(grid_map(0, heights))
    levels.first()
    commands = graph.writer(f"/{name}/cmd_vel", Command if is_stamped else Twist, RELIABLE)
    odometry = graph.writer(f"/{name}/odom", Odometry, RELIABLE)
    for _, stamp, x, y, z, _, _, yaw, speed in np.loadtxt(trail, delimiter=",", skiprows=1, max_rows=1818):
        twist = Twist(Vector3(speed, 0.0, 0.0), STILL)
        commands.write(Command(header(stamp), twist) if is_stamped else twist)
        place, pace = PoseWithCovariance(pose(x, y, z, yaw), [0.0] * 36), TwistWithCovariance(twist, [0.0] * 36)
        odometry.write(Odometry(header(stamp, "map"), "base_link", place, pace))
        time.sleep(0.001)
    return maps, levels, commands, odometry


def test_two_unlike_robots_learn_teach_each_other_and_go_on_after_a_restart(graph, demo, tmp_path):
    robots = {"rover": ("rover.csv", "0.9x0.6"), "walker": ("walker_later.csv", "0.5x0.4")}
    trails = {name: demo / "robots" / own[0] for name, own in robots.items()}
    models = {name: novice(name, trails[name], own[1], demo, tmp_path) for name, own in robots.items()}
    originals = {name: path.read_bytes() for name, path in models.items()}

    def start(name):
        return graph.start("cost", models[name], "--learn", "--share", "--ros-args", "-r", f"__ns:=/{name}")

    nodes, kept = {name: start(name) for name in robots}, {}
    for name, node in nodes.items():
        kept[name] = drive(graph, name, field(demo), trails[name], is_stamped=name == "walker")
        until(lambda node=node: "adopted a new model" in node.log(), f"the {name}'s new model")
        until(lambda name=name: len(kept[name][1].all()) > 1, "the costs of the new model")
    assert re.search(r'adopted .* teacher "/rover/cost" has weight (1|0\.3)', nodes["walker"].log())
    until(lambda: re.search(r'teacher "/walker/cost" has weight (1|0\.3)', nodes["rover"].log()), "the walker to teach")
    assert [node.stop() for node in nodes.values()] == [0, 0]
    assert {name: path.read_bytes() for name, path in models.items()} == originals

    [learned] = tmp_path.glob("walker.learned-*.model")
    unseen = demo / "robots/walker.csv", "--map", demo / "robots/field.tif"
    before, after = (run("cost", "evaluate", *unseen, "--model", own)["rmse"] for own in (models["walker"], learned))
    print(f"the walker's RMSE on other runs: {before:.3f}, then {after:.3f}")
    assert after < 0.8 * before

    again = start("walker")
    offers = graph.listen(MODELS, Bytes, LATCHED)
    assert bytes(offers.first().data) == learned.read_bytes()
    assert f"goes on from {learned}" in again.log()


def test_what_is_no_cost_model_is_refused_as_a_teacher(graph, demo, tmp_path):
    node = graph.start("cost", shutil.copy(demo / "robots/walker.model", tmp_path), "--learn", "--share")
    writer, sound = graph.writer(MODELS, Bytes, LATCHED), (demo / "robots/rover.model").read_bytes()
    other = (demo / "terrain.model").read_bytes()
    for data, words in (sound[:999], "cut short"), (other, "another job"), (sound, "a teacher: velocity, 0.9 x 0.6 m"):
        writer.write(Bytes(Layout([Dimension("/other", len(data), len(data))], 0), data))
        until(lambda words=words: words in node.log(), words)
    graph.diagnosis("nobody publishes it")


def test_only_a_node_that_is_asked_to_share_offers_its_model(graph, demo, tmp_path):
    model = shutil.copy(demo / "robots/walker.model", tmp_path)
    graph.start("cost", model, "--learn", "--ros-args", "-r", "__ns:=/quiet")
    graph.diagnosis("waiting for a map")
    graph.start("cost", model, "--learn", "--share", "--ros-args", "-r", "__ns:=/open")
    offers = graph.listen(MODELS, Bytes, LATCHED)
    assert offers.first().layout.dim[0].label == "/open/cost"
    assert len(offers.reader.get_matched_publications()) == 1

"""`ros terrain` against Cyclone DDS."""

import signal
import time

import numpy as np
import pytest
from graph import RELIABLE, command, until
from messages import (
    Clock,
    Float32MultiArray,
    Imu,
    JointState,
    Odometry,
    SpeedLimit,
    String,
    header,
    imu,
    odometry,
    seconds,
    stamp,
)

SPEEDS = "--speeds=asphalt=1.5,grass=1,gravel=0.6,sand=0.3"
BEGAN = 1_700_000_000


def load(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(7))


@pytest.fixture(scope="module")
def drive(demo):
    return load(demo / "drive.csv")


@pytest.fixture(scope="module")
def expected(demo):
    return command("terrain", "classify", demo / "terrain.model", demo / "drive.csv")


def replay(writer, rows, began=BEGAN, beside=lambda *_: None, absent=""):
    for number, (moment, *values) in enumerate(rows):
        beside(number, began + moment, values)
        writer.write(imu(began + moment, values, absent))
        if number % 20 == 0:
            time.sleep(0.004)


def start(graph, demo, *words, model=None):
    """With a timeout that a busy computer does not reach."""
    node = graph.start("terrain", model or demo / "terrain.model", "--timeout=5", *words)
    return node, graph.listen("/terrain/answer", String)


def assert_same(answers, expected, began=BEGAN, skipped=0):
    until(lambda: len(answers.all()) >= skipped + len(expected), "the answers")
    for own, row in zip(answers.rows()[skipped:], expected, strict=True):
        assert (own["label"], own["raw_label"], own["status"]) == (row["label"], row["raw_label"], row["status"])
        assert own["end"] - began == pytest.approx(row["end"], abs=1e-4)
        assert own["probabilities"] == pytest.approx(
            {name: row[f"p_{name}"] for name in own["probabilities"]}, abs=1e-4
        )


def within(expected, end):
    return [row for row in expected if row["end"] <= end + 1e-6]


def test_a_replayed_recording_gives_the_commands_classes_and_slows_the_robot(graph, demo, drive, expected):
    node, answers = start(graph, demo, SPEEDS)
    classes, limits = graph.listen("/terrain/class", String), graph.listen("/speed_limit", SpeedLimit)
    probabilities = graph.listen("/terrain/probabilities", Float32MultiArray)
    replay(graph.writer("/imu", Imu), drive)
    assert_same(answers, expected)
    assert node.stop() == 0
    assert classes.texts() == [row["label"] for row in expected]
    last = probabilities.all()[-1]
    assert last.data == pytest.approx(
        [expected[-1][f"p_{own}"] for own in last.layout.dim[0].label.split(",")], abs=1e-4
    )
    speeds = {"asphalt": 1.5, "grass": 1, "gravel": 0.6, "sand": 0.3}
    assert all(0.3 <= own["speed_limit"] <= speeds[own["label"]] for own in answers.rows())
    sent = [own.speed_limit for own in limits.all() if not own.percentage]
    assert (sent[0], max(sent), sent[-1]) == (0.3, 1.5, 0.3)


def test_a_late_subscriber_gets_the_limit_and_no_old_answers(graph, demo, drive, expected):
    _, early = start(graph, demo, SPEEDS)
    writer = graph.writer("/imu", Imu)
    replay(writer, drive[:1000])
    assert_same(early, within(expected, 10))
    # Cyclone shares one history among a participant's readers, so the late one has another.
    graph.rejoin()
    late = graph.listen("/terrain/answer", String)
    assert graph.listen("/speed_limit", SpeedLimit).first().speed_limit > 0
    replay(writer, drive[1000:1200])
    assert_same(late, within(expected, 12)[len(within(expected, 10)) :])


def test_a_restarted_publisher_starts_afresh_even_in_other_units(graph, demo, drive, expected):
    node, answers = start(graph, demo)
    writer, first = graph.writer("/imu", Imu), within(expected, 10)
    replay(writer, drive[:1000])
    assert_same(answers, first)
    del writer
    in_g = drive[:1000] / [1, 9.80665, 9.80665, 9.80665, 1, 1, 1]
    replay(graph.writer("/imu", Imu, RELIABLE), in_g, BEGAN + 11)
    assert_same(answers, first, BEGAN + 11, skipped=len(first))
    until(lambda: "reads in g" in node.log())


def test_no_window_spans_a_jump_back_in_time(graph, demo, drive, expected):
    _, answers = start(graph, demo, SPEEDS)
    writer, first = graph.writer("/imu", Imu), within(expected, 9)
    replay(writer, drive[:900])
    assert_same(answers, first)
    replay(writer, drive[:900])
    assert_same(answers, [first[0] | {"status": "gap"}, *first[1:]], skipped=len(first))
    assert [own["speed_limit"] for own in answers.rows()[len(first) - 1 :][:2]] == [1.5, 0.3]


@pytest.mark.parametrize("fault", ["silent", "unfamiliar", "stopped"])
def test_unknown_ground_is_said_and_has_the_lowest_limit(graph, demo, drive, fault):
    node = graph.start("terrain", demo / "terrain.model", SPEEDS, f"--timeout={1 if fault == 'silent' else 5}")
    limits, status = graph.listen("/speed_limit", SpeedLimit), graph.listen("/terrain/status", String)
    writer = graph.writer("/imu", Imu)
    replay(writer, drive[:900])
    limits.first(lambda own: own.speed_limit == 1.5)
    status.first(lambda own: own.data == "ok")
    status.clear()
    limits.clear()
    if fault == "unfamiliar":
        shaken = drive[900:1200].copy()
        shaken[:, 1:4] += 8 * np.sin(2 * np.pi * 31 * shaken[:, :1])
        replay(writer, shaken)
        assert graph.diagnosis("unfamiliar").level == 1
    elif fault == "silent":
        assert graph.diagnosis("/imu is silent").level == 2
    else:
        assert node.stop(signal.SIGTERM) == 0
    status.first(lambda own: own.data == fault)
    limits.first(lambda own: own.speed_limit == 0.3)


def test_odometry_says_when_the_robot_stands(graph, demo, drive):
    _, answers = start(graph, demo)
    wheels = graph.writer("/odom", Odometry)

    def beside(number, moment, _):
        if number % 5 == 0 and number < 800:
            wheels.write(odometry(moment, 1.0 if number < 400 else 0.0))

    replay(graph.writer("/imu", Imu), drive[:1200], beside=beside)
    until(lambda: answers.all() and answers.rows()[-1]["end"] > BEGAN + 11.9)
    still = [own["end"] - BEGAN for own in answers.rows() if own["status"] == "still"]
    # After a second without odometry, vibration decides again.
    assert (still[0], still[-1], len(still)) == pytest.approx((4.08, 8.9, 49), abs=1.1 * 0.1, rel=0.03)


def test_companions_are_read_as_in_training(graph, demo, tmp_path):
    random = np.random.default_rng(0)
    for number, path in enumerate(sorted(demo.glob("logs/gra*/*"))):
        rows = load(path)[:1000]
        slow = random.normal([1, 2 + number // 4], 0.1, (100, 2)).repeat(10, axis=0)
        saved = tmp_path / "logs" / path.parent.name / path.name
        saved.parent.mkdir(parents=True, exist_ok=True)
        rows = np.hstack([rows, slow])
        np.savetxt(saved, rows, "%.6f", ",", header="time,ax,ay,az,wx,wy,wz,speed,curL", comments="")
    command("terrain", "train", tmp_path / "logs", "--classifier=lda", "-o", tmp_path / "model")
    _, answers = start(graph, demo, "--column=curL=joint_states.left.effort", "--topic=gyro", model=tmp_path / "model")
    accel = graph.writer("/imu", Imu)
    replay(accel, rows[:3], BEGAN - 100, absent="w")
    assert graph.diagnosis("no topic has wx, wy, wz, curL, speed").level == 2
    gyro, wheels, joints = map(graph.writer, ["/gyro", "/odom", "/joint_states"], [Imu, Odometry, JointState])

    def beside(number, moment, values):
        if number % 10 == 0:
            wheels.write(odometry(moment, values[6]))
            joints.write(JointState(header(moment), ["arm"], [0], [0], [9]))
            joints.write(JointState(header(moment), ["right", "left"], [], [], [0, values[7]]))
        gyro.write(imu(moment, values, absent="a"))

    replay(accel, rows, beside=beside, absent="w")
    expected = command("terrain", "classify", tmp_path / "model", saved)
    assert_same(answers, expected)


def test_bad_messages_and_a_second_imu_are_left_out_and_told(graph, demo, drive):
    node, answers = start(graph, demo)
    writer, rival = graph.writer("/imu", Imu), graph.writer("/imu", Imu)
    rows = drive[:600].copy()
    rows[300, 1] = np.nan
    replay(writer, rows, beside=lambda number, *_: number == 400 and rival.write(imu(5, [50.0] * 6)))
    until(lambda: answers.all() and answers.rows()[-1]["end"] > BEGAN + 5.9)
    assert {own["status"] for own in answers.rows()} == {"ok"}
    assert node.stop() == 3
    assert all(text in node.log() for text in ["ax is NaN", "a second publisher", "2 were left out"])


def test_stamps_left_at_zero_are_taken_from_the_simulated_clock(graph, demo, drive):
    _, answers = start(graph, demo, SPEEDS, "--ros-args", "-p", "use_sim_time:=true")
    clock, writer = graph.writer("/clock", Clock), graph.writer("/imu", Imu)
    for moment, *values in drive[:300]:
        clock.write(Clock(stamp(100 + moment)))
        writer.write(imu(0, values))
        time.sleep(0.005)
    until(lambda: answers.all() and 102 < answers.rows()[-1]["end"] < 103.2)
    assert seconds(graph.listen("/speed_limit", SpeedLimit).first().header.stamp) == pytest.approx(102.99)

"""`ros vehicle` against Cyclone DDS."""

import time
import wave

import numpy as np
import pytest
from graph import LATCHED, ROOT, command, until
from messages import (
    AudioData,
    AudioDataStamped,
    AudioInfo,
    Bool,
    Dimension,
    Float64MultiArray,
    Int16MultiArray,
    Layout,
    String,
    header,
)

BEGAN = 1_700_000_000
BLOCK = 0.1


class Road:
    """The demo's first 40 seconds of traffic."""

    def __init__(self, demo, folder):
        self.model, self.path = demo / "roadside/vehicle.model", folder / "road.wav"
        with wave.open(str(next(demo.glob("roadside/*.wav")))) as whole, wave.open(str(self.path), "wb") as part:
            self.rate = whole.getframerate()
            self.blocks = [whole.readframes(int(self.rate * BLOCK)) for _ in range(400)]
            part.setparams(whole.getparams())
            part.writeframes(b"".join(self.blocks))
        self.raw = f"--raw=s16le:{self.rate}:2"
        self.vehicles = command("vehicle", "count", self.path, "--model", self.model)

    def replay(self, writer, make, beside=lambda _: None):
        for number, block in enumerate(self.blocks):
            writer.write(make(BEGAN + number * BLOCK, block))
            beside(number)
            time.sleep(0.004)


@pytest.fixture(scope="module")
def road(demo, tmp_path_factory):
    return Road(demo, tmp_path_factory.mktemp("road"))


def stamped(moment, block):
    return AudioDataStamped(header(moment), AudioData(block))


def heard(events, count):
    until(lambda: len(events.all()) >= count, "the vehicles")
    return events.rows()


def test_events_are_the_commands_vehicles_also_after_time_jumps_back(graph, road):
    info = graph.writer("/audio/audio_info", AudioInfo, LATCHED, waits=False)
    info.write(AudioInfo(2, road.rate, "S16LE", 0, "wave"))
    node = graph.start("vehicle", "--model", road.model, "--ros-args", "-r", "audio:=/audio/audio")
    events, classes = graph.listen("/vehicle/events", String), graph.listen("/vehicle/class", String)
    writer = graph.writer("/audio/audio_stamped", AudioDataStamped)
    road.replay(writer, stamped)
    road.replay(writer, stamped)
    assert len(road.vehicles) >= 5
    for own, row in zip(heard(events, 2 * len(road.vehicles)), 2 * road.vehicles, strict=True):
        assert [own[key] for key in ("label", "status", "direction")] == [row["label"], row["status"], row["direction"]]
        assert (own["time"] - BEGAN, own["confidence"]) == pytest.approx((row["time"], row["confidence"]), abs=2e-3)
    assert graph.diagnosis("/audio/audio_stamped is silent").level == 2
    assert node.stop() == 0
    assert classes.texts() == 2 * [row["label"] for row in road.vehicles]


def test_an_array_needs_its_format_and_a_rising_edge_is_a_trigger(graph, road):
    def array(_, block):
        return Int16MultiArray(Layout([], 0), np.frombuffer(block, "<i2").tolist())

    node = graph.start("vehicle", "--timeout=10")
    writer = graph.writer("/audio", Int16MultiArray)
    writer.write(array(0, road.blocks[0]))
    assert graph.diagnosis("as in --raw s16le:48000:1").level == 2
    assert node.stop() == 3
    graph.start("vehicle", road.raw, "--triggers")
    events, beam = graph.listen("/vehicle/events", String), graph.writer("/trigger", Bool)
    passing = [round(row["time"] / BLOCK) for row in road.vehicles[1:]]
    road.replay(writer, array, lambda number: beam.write(Bool(any(0 <= number - own < 3 for own in passing))))
    statuses = [own["status"] for own in heard(events, len(road.vehicles))]
    assert statuses == ["no_trigger"] + [row["status"] for row in road.vehicles[1:]]


def test_triggers_bring_their_times_and_measures(graph, road):
    graph.start("vehicle", road.raw, "--ros-args", "-p", "triggers:=true", "-p", "trigger_offset:=0.5")
    events, radar = graph.listen("/vehicle/events", String), graph.writer("/trigger", Float64MultiArray)
    passing = {round(row["time"] / BLOCK) + 10: row["time"] for row in road.vehicles[:3]}

    def beside(number):
        if number in passing:
            layout = Layout([Dimension("time,speed", 2, 2)], 0)
            radar.write(Float64MultiArray(layout, [BEGAN + passing[number] - 0.5, number]))

    road.replay(graph.writer("/audio", AudioDataStamped), stamped, beside)
    for own, (number, moment) in zip(heard(events, 3)[:3], passing.items(), strict=True):
        assert own["measures"] == {"speed": number}
        assert (own["time"] - BEGAN, own["trigger"] - BEGAN) == pytest.approx((moment, moment), abs=2e-3)


def test_a_stream_that_shows_its_own_format_is_decoded_and_ctrl_c_settles_the_rest(graph, road):
    node = graph.start("vehicle", "--timeout=60")
    events, writer = graph.listen("/vehicle/events", String), graph.writer("/audio", AudioData)
    stream = road.path.read_bytes()
    pieces = range(0, len(stream), 5001)
    for start in pieces:
        writer.write(AudioData(stream[start : start + 5001]))
        time.sleep(0.003)
    counts = graph.diagnosis("listening")
    assert {own.key: own.value for own in counts.values}["lost"] == "0"
    assert node.stop() == 0
    assert len(heard(events, len(road.vehicles))) == len(road.vehicles)


def test_mp3_needs_no_format(graph):
    graph.start("vehicle", "--timeout=60")
    writer = graph.writer("/audio", AudioData)
    writer.write(AudioData((ROOT / "crates/formats/tests/sounds/tone.mp3").read_bytes()))
    assert graph.diagnosis("listening").level == 0

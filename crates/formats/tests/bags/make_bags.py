"""Writes the tests' bags, of simulated data, with independent writers: pip install rosbags mcap"""

import shutil
import sqlite3
import tempfile
from pathlib import Path

import mcap.writer
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

HERE = Path(__file__).parent
START = 1_700_000_000
IMU, STRING, LOW_STATE = "sensor_msgs/msg/Imu", "std_msgs/msg/String", "acme/msg/LowState"
VENDOR = {
    "acme/msg/Motor": "uint8 mode\nfloat64 q\nstring name\nint16[] faults",
    "acme/msg/ImuState": "float32[4] quaternion\nfloat32[3] gyroscope\nfloat32[3] accelerometer\nint8 temperature",
    LOW_STATE: "uint8 READY = 1 # a constant\nuint8[3] head\nMotor[] motors\nImuState imu_state\nuint32 tick",
}
IDL = """================================================================================
IDL: acme/msg/Shake
#include "builtin_interfaces/msg/Time.idl"
module acme { module msg {
  typedef double double__3[3];
  module Shake_Constants { const uint8 READY = 1; };
  @verbatim (language="comment", text="A \\"shake\\"; (of the frame" "\\n" "{}")
  struct Shake {
    builtin_interfaces::msg::Time stamp; // when
    sequence<string<8>, 4> notes;
    @default (value=0) unsigned short level;
    double__3 acc;
  };
}; };
"""
ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_HUMBLE)
for store in ROS1, ROS2:
    for kind, text in VENDOR.items():
        store.register(get_types_from_msg(text, kind))
ROS2.register(
    get_types_from_msg("builtin_interfaces/Time stamp\nstring[] notes\nuint16 level\nfloat64[3] acc", "acme/msg/Shake")
)


def build(store, kind, given):
    """A message with the given fields, and zeros in the others."""

    def value(node, own):
        sort, detail = node
        if sort == Nodetype.NAME:
            return build(store, detail, own or {})
        if sort == Nodetype.BASE:
            return own if own is not None else "" if detail[0] == "string" else 0
        element, length = detail
        own = own if own is not None else [None] * (length if sort == Nodetype.ARRAY else 0)
        values = [value(element, each) for each in own]
        is_numeric = element[0] == Nodetype.BASE and element[1][0] != "string"
        return np.array(values, element[1][0]) if is_numeric else values

    return store.types[kind](**{name: value(node, given.get(name)) for name, node in store.fielddefs[kind][1]})


def serial(store, kind, given, little_endian=True):
    message = build(store, kind, given)
    if store is ROS1:
        return bytes(store.serialize_ros1(message, kind))
    return bytes(store.serialize_cdr(message, kind, little_endian=little_endian))


def nanoseconds(time):
    return START * 10**9 + round(time * 1e9)


def header(time, start=START):
    seconds, rest = divmod(start * 10**9 + round(time * 1e9), 10**9)
    return {"stamp": {"sec": seconds, "nanosec": rest}, "frame_id": "base"}


def imu(time, values, topic="/imu", **more):
    acceleration, turn = (dict(zip("xyz", axes, strict=True)) for axes in (values[:3], values[3:]))
    fields = {"header": header(time), "linear_acceleration": acceleration, "angular_velocity": turn}
    return topic, IMU, time + 0.002, fields | {"orientation_covariance": [-1] + [0] * 8} | more


def write(writer, store, messages):
    connections = {}
    with writer:
        for topic, kind, time, fields in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], nanoseconds(time), serial(store, kind, fields))


def ros1(name, messages, compression="BZ2", chunk=1 << 20):
    (HERE / name).parent.mkdir(parents=True, exist_ok=True)
    writer = rosbag1.Writer(HERE / name)
    writer.chunk_threshold = chunk
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    write(writer, ROS1, messages)


def ros2(name, messages, storage="SQLITE3", mode="FILE"):
    writer = rosbag2.Writer(HERE / name, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    write(writer, ROS2, messages)


def lone_mcap(name, messages, compression="ZSTD", store=ROS2, little_endian=True, idl=None, **options):
    with (HERE / name).open("wb") as file:
        writer = mcap.writer.Writer(file, compression=mcap.writer.CompressionType[compression], **options)
        writer.start()
        channels = {}
        for topic, kind, time, fields in messages:
            if topic not in channels:
                version, encoding = (1, "ros1") if store is ROS1 else (2, "cdr")
                text = idl or store.generate_msgdef(kind, ros_version=version)[0]
                schema = writer.register_schema(kind, "ros2idl" if idl else f"ros{version}msg", text.encode())
                channels[topic] = writer.register_channel(topic, encoding, schema)
            writer.add_message(channels[topic], nanoseconds(time), serial(store, kind, fields, little_endian), 0)
        writer.finish()


def humble(name, messages, logged):
    """As ROS 2 Humble writes: without definitions. Small pages make a deep tree. `logged` leaves most in the log."""
    with tempfile.TemporaryDirectory() as folder:
        database = sqlite3.connect(Path(folder) / name, isolation_level=None)
        database.executescript(f"""
            PRAGMA page_size = 512; PRAGMA journal_mode = {"WAL" if logged else "MEMORY"};
            CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT, qos TEXT);
            CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
            CREATE INDEX timestamp_idx ON messages (timestamp ASC); BEGIN;""")
        topics = list(dict.fromkeys(message[:2] for message in messages))
        database.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr', '')", topics)
        for at, (topic, kind, time, fields) in enumerate(messages):
            row = topics.index((topic, kind)) + 1, nanoseconds(time), serial(ROS2, kind, fields)
            database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?)", row)
            if at % 20 == 19:
                database.commit()
                database.executescript("PRAGMA wal_checkpoint(TRUNCATE);" * (at == 19) + "BEGIN;")
        database.execute("COMMIT")
        for file in Path(folder).glob("*[3l]"):
            shutil.copy(file, HERE)
        database.close()


def containers():
    """80 samples whose ax counts them, three camera frames and two labels, written a little out of order."""
    random = np.random.default_rng(1)
    messages = [imu(at / 100, [at, 0.5, 9.81, 0, 0, -at]) for at in range(80)]
    for at in 70, 40, 10:
        frame = {"data": random.integers(0, 4, 5000).tolist()}
        messages.insert(at, ("/camera", "sensor_msgs/msg/CompressedImage", at / 100, frame))
    messages.insert(60, ("/terrain", STRING, 0.3, {"data": "grass"}))
    messages.insert(0, ("/terrain", STRING, 0.1, {"data": "gravel"}))
    for compression in None, "BZ2", "LZ4":
        ros1(f"{compression}.bag".lower(), messages, compression, chunk=8000)
    for compression in "NONE", "ZSTD", "LZ4":
        lone_mcap(f"{compression}.mcap".lower(), messages, compression, chunk_size=8000)
    lone_mcap("unchunked.mcap", messages, use_chunking=False)
    lone_mcap("ros1.mcap", messages, store=ROS1)
    lone_mcap("big_endian.mcap", messages, little_endian=False)
    for mode in "NONE", "FILE", "MESSAGE":
        ros2(f"sqlite_{mode.lower()}", messages, mode=mode)
    humble("humble.db3", messages, logged=False)
    humble("logged.db3", messages, logged=True)
    shake = {"stamp": header(1)["stamp"], "notes": ["a", "bc"], "level": 7, "acc": [1, 2, 3]}
    lone_mcap("idl.mcap", [("/shake", "acme/msg/Shake", 1, shake)], idl=IDL)


def robot():
    """Two seconds of a robot whose IMU lies in a vendor's message, and whose odometry has a clock of its own."""
    messages = []
    for at in range(100):
        time = at / 50
        motors = [{"q": at + motor / 10, "name": "m" * motor, "faults": [1] * motor} for motor in range(at % 3 + 2)]
        axes = {"accelerometer": [at, 1, 9.5], "gyroscope": [0, 0, 0.25]}
        messages.append(("/lowstate", LOW_STATE, time, {"motors": motors, "imu_state": axes, "tick": 5000 + 20 * at}))
        twist = {"twist": {"linear": {"x": time}}}
        odometry = {"header": header(time / 2, start=100), "twist": twist, "pose": {"pose": {"position": {"y": 3}}}}
        messages.append(("/odom", "nav_msgs/msg/Odometry", time, odometry))
        wheels = {"name": ["left", "right"][:: 1 - at % 2 * 2], "velocity": [at, -at][:: 1 - at % 2 * 2]}
        joints = wheels if at % 10 != 5 else {"name": ["arm"], "position": [1]}
        messages.append(("/joint_states", "sensor_msgs/msg/JointState", time, joints))
        if at % 10 == 0:
            fix = {"header": header(time), "status": {"status": -(at < 30)}, "latitude": 60.5, "longitude": 24.25}
            messages.append(("/fix", "sensor_msgs/msg/NavSatFix", time, fix))
            messages.append(("/cmd_vel", "geometry_msgs/msg/Twist", time, {"linear": {"x": 2}}))
    messages.append(("/notes", STRING, 1, {"data": "sand"}))
    ros1("robot.bag", messages)
    lone_mcap("robot.mcap", messages)


def drives():
    """The tables' drive in each container, and as a camera's IMU gives it: a topic for each sensor."""
    rows = np.loadtxt(HERE / "../tables/drive.csv", delimiter=",", skiprows=1).tolist()
    messages = [imu(time, values) for time, *values in rows]
    ros1("drive.bag", messages)
    ros2("drive_mcap", messages, "MCAP", "STORAGE")
    ros2("drive_sqlite", messages)
    ros1("two_imus.bag", messages[:50] + [imu(time, values, "/mast/imu") for time, *values in rows[:50]])
    absent = [-1] + [0] * 8
    apart = [imu(time, values, "/accel", angular_velocity_covariance=absent) for time, *values in rows]
    apart += [imu(time, values, "/gyro", linear_acceleration_covariance=absent) for time, *values in rows]
    ros1("apart.bag", apart)


def classes():
    """Class folders, and one drive over both surfaces with a topic of labels."""
    random = np.random.default_rng(2)

    def stretch(start, end, roughness):
        shakes = (random.normal(0, roughness, ((end - start) * 50, 6)) * [1, 1, 1, 0.1, 0.1, 0.1]).round(2)
        return [imu(start + at / 50, (shake + [0, 0, 9.8, 0, 0, 0]).tolist()) for at, shake in enumerate(shakes)]

    ros1("logs/gravel/run_0.bag", stretch(0, 4, 1))
    ros1("logs/gravel/run_1.bag", stretch(4, 8, 1))
    ros2("logs/gravel/tuesday", stretch(100, 108, 1))
    ros1("logs/road/run_0.bag", stretch(200, 208, 0.2))
    ros1("logs/road/run_1.bag", stretch(300, 308, 0.2))
    labels = [("/terrain", STRING, time, {"data": name}) for time, name in [(0, "road"), (10, "gravel")]]
    ros2("labelled", labels + stretch(0, 10, 0.2) + stretch(10, 20, 1), "MCAP", "STORAGE")


for old in HERE.iterdir():
    if old.suffix != ".py":
        shutil.rmtree(old) if old.is_dir() else old.unlink()
containers()
robot()
drives()
classes()

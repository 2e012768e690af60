"""Writes the simulated robots' bags beside this file, with rosbags and scipy."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

HERE = Path(__file__).parent
EPOCH = 1_700_000_000
GRID = "string[] layers\nstring[] basic_layers\nstd_msgs/Float32MultiArray[] data\n"
DEFINITIONS = {
    "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
    "grid_map_msgs/msg/GridMapInfo": "Header header\nfloat64 resolution\nfloat64 length_x\nfloat64 length_y\n"
    "geometry_msgs/Pose pose",
    "grid_map_msgs/msg/GridMap": f"GridMapInfo info\n{GRID}uint16 outer_start_index\nuint16 inner_start_index",
    "audio_common_msgs/msg/AudioData": "uint8[] data",
    "audio_common_msgs/msg/AudioInfo": "uint8 channels\nuint32 sample_rate\nstring sample_format\nuint32 bitrate\n"
    "string coding_format",
}


class Recorder:
    def __init__(self, is_ros1):
        self.is_ros1, self.messages = is_ros1, []
        self.store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
        for name, text in DEFINITIONS.items():
            if name not in self.store.types:
                self.store.register(get_types_from_msg(text, name))

    def new(self, kind, *fields):
        return self.store.types[kind.replace("/", "/msg/")](*fields)

    def header(self, time, frame):
        stamp = self.new("builtin_interfaces/Time", *divmod(nanoseconds(time), 10**9))
        return self.new("std_msgs/Header", *[0] * self.is_ros1, stamp, frame)

    def pose(self, position, turn, kinds=("Pose", "Point")):
        whole, part = (f"geometry_msgs/{kind}" for kind in kinds)
        return self.new(whole, self.new(part, *position), self.new("geometry_msgs/Quaternion", *turn.as_quat()))

    def vector(self, *values):
        return self.new("geometry_msgs/Vector3", *values)

    def twist(self, forward):
        return self.new("geometry_msgs/Twist", self.vector(forward, 0, 0), self.vector(0, 0, 0))

    def log(self, topic, time, kind, *fields):
        self.messages.append((nanoseconds(time), topic, self.new(kind, *fields)))

    def tf(self, topic, time, *links):
        def link(parent, child, *pose):
            transform = self.pose(*pose, ("Transform", "Vector3"))
            return self.new("geometry_msgs/TransformStamped", self.header(time, parent), child, transform)

        self.log(topic, time, "tf2_msgs/TFMessage", [link(*own) for own in links])


def nanoseconds(time):
    return EPOCH * 10**9 + round(time * 1e9)


@contextmanager
def recording(name):
    path, recorder = HERE / name, Recorder(name.endswith(".bag"))
    yield recorder
    path.unlink(missing_ok=True)
    if recorder.is_ros1:
        writer, serialize = rosbag1.Writer(path), recorder.store.serialize_ros1
        writer.set_compression(writer.CompressionFormat.BZ2)
    else:
        writer = rosbag2.Writer(path.with_suffix(""), version=9, storage_plugin=rosbag2.StoragePlugin.MCAP)
        writer.set_compression(rosbag2.CompressionMode.STORAGE, rosbag2.CompressionFormat.ZSTD)
        serialize = recorder.store.serialize_cdr
    with writer:
        topics = {topic: message.__msgtype__ for _, topic, message in recorder.messages}
        links = {topic: writer.add_connection(topic, kind, typestore=recorder.store) for topic, kind in topics.items()}
        for time, topic, message in sorted(recorder.messages, key=lambda own: own[0]):
            writer.write(links[topic], time, serialize(message, topics[topic]))
    if not recorder.is_ros1:
        next(path.with_suffix("").glob("*.mcap")).rename(path)
        shutil.rmtree(path.with_suffix(""))


def lidar(name, scans=12, points=900):
    """A robot that turns at 2 rad/s on a plane which rises eastward by a fifth. Each topic has its own kind of time."""
    ground, random = Rotation.from_euler("y", -np.arctan(0.2)), np.random.default_rng(0)
    mast, tilt = Rotation.from_euler("z", 1.0), Rotation.from_euler("y", 0.3)
    mount = np.array([0.2, 0.0, 0.3]) + mast.apply([0.1, 0.0, 0.2])

    def robot(time):
        time = np.atleast_1d(time)[:, None]
        return ground.apply(time * [1.0, 0, 0] + [0, 0, 0.1]), ground * Rotation.from_rotvec(time * [0, 0, 2.0])

    with recording(name) as bag:
        bag.tf("/tf_static", 0, ("base_link", "mast", [0.2, 0, 0.3], mast), ("mast", "lidar", [0.1, 0, 0.2], tilt))
        bag.log("/goal_pose", 0, "geometry_msgs/PoseStamped", bag.header(0, "odom"), bag.pose([9, 9, 0], mast))
        for time in np.arange(0, scans / 10 + 0.2, 0.05):
            pose = bag.new("geometry_msgs/PoseWithCovariance", bag.pose(*(own[0] for own in robot(time))), np.zeros(36))
            twist = bag.new("geometry_msgs/TwistWithCovariance", bag.twist(1), np.zeros(36))
            bag.log("/odom", time, "nav_msgs/Odometry", bag.header(time, "odom"), "base_link", pose, twist)
        for scan in range(scans):
            delays = np.linspace(0, 0.1, points)
            position, turn = robot(scan / 10 + delays)
            x, y = random.uniform(-2, 2, (2, points)) + [[scan / 10], [0]]
            seen = (turn * mast * tilt).inv().apply(np.c_[x, y, 0.2 * x] - position - turn.apply(mount))
            seen[0] = np.nan
            topic, field, kind, code, times = [
                ("/ouster", "t", "<u4", 6, delays * 1e9),
                ("/velodyne", "time", "<f4", 7, delays - 0.1),
                ("/hesai", "timestamp", "<f8", 8, EPOCH + scan / 10 + delays),
            ][scan % 3]
            records = np.zeros(points, [("xyz", "<f4", 3), ("ring", "<u2"), (field, kind)])
            records["xyz"], records[field] = np.round(seen * 1024) / 1024, times
            layout = [("x", 0, 7), ("y", 4, 7), ("z", 8, 7), ("ring", 12, 4), (field, 14, code)]
            fields = [bag.new("sensor_msgs/PointField", *own, 1) for own in layout]
            header, step = bag.header(scan / 10 + 0.1 * (topic == "/velodyne"), "lidar"), records.itemsize
            cloud = header, 2, points // 2, fields, False, step, step * points // 2, records.view("u1"), False
            bag.log(topic, scan / 10 + 0.12, "sensor_msgs/PointCloud2", *cloud)


def grid_map(name):
    """A robot drives east along y = 1 in `map`. Past x = 5 the ground rises, and it slows to half and shakes.

    Its poses are only in TF, through an `odom` that is turned and moved. Its map is a 4 x 3 m ring buffer.
    """
    odom, origin, level = Rotation.from_euler("z", 2.0), np.array([7.0, -3.0, 0.0]), Rotation.identity()

    def height(x, y):
        return 0.2 * np.maximum(x - 5, 0) + y / 64

    with recording(name) as bag:
        for step in range(301):
            time = step / 10
            x = min(0.5 * time, 2.5 + 0.25 * time)
            body = odom.inv().apply([x, 1, height(x, 1) + 0.2] - origin)
            attitude = odom.inv() * Rotation.from_euler("y", -np.arctan(0.2) * (x > 5))
            bag.tf("/tf", time, ("map", "odom", origin, odom), ("/odom", "/base_link", body, attitude))
            bag.log("/cmd_vel", time, "geometry_msgs/Twist", bag.vector(0.5, 0, 0), bag.vector(0, 0, 0))
            bag.log("/twist", time, "geometry_msgs/TwistStamped", bag.header(time, "base_link"), bag.twist(9))
            for part in range(2):
                shake, at = (3.0 if x > 5 else 0.1) * (-1) ** part, time + part / 20
                turn, zeros = bag.new("geometry_msgs/Quaternion", 0, 0, 0, 1), np.zeros(9)
                motion = bag.vector(0, 0, 0), zeros, bag.vector(shake, shake, 9.8 + shake), zeros
                bag.log("/imu", at, "sensor_msgs/Imu", bag.header(at, "base_link"), turn, zeros, *motion)
            if step % 20 == 0:
                middle, start = (round(x, 1), 1.5), (step // 20 * 7 % 40, 11)
                east, north = np.meshgrid(1.95 - np.arange(40) / 10, 1.45 - np.arange(30) / 10, indexing="ij")
                heights = np.where(north > 1.4, np.nan, height(east + middle[0], north + middle[1]))
                sizes = [("column_index", 30, 1200), ("row_index", 40, 40)]
                dimensions = [bag.new("std_msgs/MultiArrayDimension", *own) for own in sizes]
                layout = bag.new("std_msgs/MultiArrayLayout", dimensions, 0)
                stored = [np.roll(own, start, (0, 1)).ravel("F").astype("f4") for own in (0 * east + 7, heights)]
                layers = [bag.new("std_msgs/Float32MultiArray", layout, own) for own in stored]
                place = bag.header(time, "map"), 0.1, 4, 3, bag.pose([*middle, 0], level)
                info = bag.new("grid_map_msgs/GridMapInfo", *place)
                bag.log("/map", time, "grid_map_msgs/GridMap", info, ["variance", "elevation"], [], layers, *start)


def sound(name):
    """A 500 Hz tone at half scale, for 1 s, and after 5 s with no message, for 1 s more."""
    tone = (16384 * np.sin(np.arange(800) * np.pi / 8)).astype("<i2").view("u1")
    with recording(name) as bag:
        bag.log("/mic/audio_info", 0, "audio_common_msgs/AudioInfo", 1, 8000, "S16LE", 128, "wave")
        for step in [*range(10), *range(60, 70)]:
            bag.log("/mic/audio", step / 10, "audio_common_msgs/AudioData", tone)


if __name__ == "__main__":
    lidar("lidar.mcap")
    grid_map("grid_map.bag")
    sound("sound.mcap")

"""ROS 2's standard messages, as Cyclone DDS types."""

from cyclonedds.idl import make_idl_struct
from cyclonedds.idl.types import array, float32, float64, int16, int32, sequence, uint8, uint32


def message(name, /, **fields):
    """The type `package/Name`, under the name that ROS 2 gives it in DDS."""
    package, kind = name.split("/")
    return make_idl_struct(kind, f"{package}::msg::dds_::{kind}_", fields)


Time = message("builtin_interfaces/Time", sec=int32, nanosec=uint32)
Header = message("std_msgs/Header", stamp=Time, frame_id=str)
String = message("std_msgs/String", data=str)
Bool = message("std_msgs/Bool", data=bool)
Dimension = message("std_msgs/MultiArrayDimension", label=str, size=uint32, stride=uint32)
Layout = message("std_msgs/MultiArrayLayout", dim=sequence[Dimension], data_offset=uint32)
Float32MultiArray = message("std_msgs/Float32MultiArray", layout=Layout, data=sequence[float32])
Float64MultiArray = message("std_msgs/Float64MultiArray", layout=Layout, data=sequence[float64])
Int16MultiArray = message("std_msgs/Int16MultiArray", layout=Layout, data=sequence[int16])
Clock = message("rosgraph_msgs/Clock", clock=Time)
Vector3 = message("geometry_msgs/Vector3", x=float64, y=float64, z=float64)
Quaternion = message("geometry_msgs/Quaternion", x=float64, y=float64, z=float64, w=float64)
Pose = message("geometry_msgs/Pose", position=Vector3, orientation=Quaternion)
Twist = message("geometry_msgs/Twist", linear=Vector3, angular=Vector3)
PoseWithCovariance = message("geometry_msgs/PoseWithCovariance", pose=Pose, covariance=array[float64, 36])
TwistWithCovariance = message("geometry_msgs/TwistWithCovariance", twist=Twist, covariance=array[float64, 36])
Odometry = message(
    "nav_msgs/Odometry", header=Header, child_frame_id=str, pose=PoseWithCovariance, twist=TwistWithCovariance
)
Imu = message(
    "sensor_msgs/Imu",
    header=Header,
    orientation=Quaternion,
    orientation_covariance=array[float64, 9],
    angular_velocity=Vector3,
    angular_velocity_covariance=array[float64, 9],
    linear_acceleration=Vector3,
    linear_acceleration_covariance=array[float64, 9],
)
JointState = message(
    "sensor_msgs/JointState",
    header=Header,
    name=sequence[str],
    position=sequence[float64],
    velocity=sequence[float64],
    effort=sequence[float64],
)
AudioData = message("audio_common_msgs/AudioData", data=sequence[uint8])
AudioDataStamped = message("audio_common_msgs/AudioDataStamped", header=Header, audio=AudioData)
AudioInfo = message(
    "audio_common_msgs/AudioInfo",
    channels=uint8,
    sample_rate=uint32,
    sample_format=str,
    bitrate=uint32,
    coding_format=str,
)
SpeedLimit = message("nav2_msgs/SpeedLimit", header=Header, percentage=bool, speed_limit=float64)
KeyValue = message("diagnostic_msgs/KeyValue", key=str, value=str)
DiagnosticStatus = message(
    "diagnostic_msgs/DiagnosticStatus", level=uint8, name=str, message=str, hardware_id=str, values=sequence[KeyValue]
)
DiagnosticArray = message("diagnostic_msgs/DiagnosticArray", header=Header, status=sequence[DiagnosticStatus])


def stamp(seconds):
    return Time(*divmod(round(seconds * 1e9), 10**9))


def header(seconds, frame=""):
    return Header(stamp(seconds), frame)


def seconds(time):
    return time.sec + time.nanosec * 1e-9


def imu(time, values, absent=()):
    """`values` are ax, ay, az, wx, wy, wz. `absent` may hold "a" or "w"."""
    known, a, w = ([-1.0 if sensor in absent else 0.0] + [0.0] * 8 for sensor in "qaw")
    return Imu(header(time, "imu"), Quaternion(0, 0, 0, 1), known, Vector3(*values[3:6]), w, Vector3(*values[:3]), a)


def odometry(time, speed):
    none, nowhere = [0.0] * 36, Vector3(0, 0, 0)
    pose = PoseWithCovariance(Pose(nowhere, Quaternion(0, 0, 0, 1)), none)
    return Odometry(header(time, "odom"), "base", pose, TwistWithCovariance(Twist(Vector3(speed, 0, 0), nowhere), none))

"""Maps, clouds and poses as ROS 2 messages. Arrays here have their rows from north to south."""

import struct

import numpy as np
from cyclonedds.idl.types import float32, float64, int8, sequence, uint8, uint16, uint32
from messages import (
    Dimension,
    Float32MultiArray,
    Header,
    Layout,
    Pose,
    Quaternion,
    Time,
    Twist,
    Vector3,
    header,
    message,
)

GridMapInfo = message("grid_map_msgs/GridMapInfo", resolution=float64, length_x=float64, length_y=float64, pose=Pose)
GridMap = message(
    "grid_map_msgs/GridMap",
    header=Header,
    info=GridMapInfo,
    layers=sequence[str],
    basic_layers=sequence[str],
    data=sequence[Float32MultiArray],
    outer_start_index=uint16,
    inner_start_index=uint16,
)
MapMetaData = message(
    "nav_msgs/MapMetaData", map_load_time=Time, resolution=float32, width=uint32, height=uint32, origin=Pose
)
OccupancyGrid = message("nav_msgs/OccupancyGrid", header=Header, info=MapMetaData, data=sequence[int8])
PoseStamped = message("geometry_msgs/PoseStamped", header=Header, pose=Pose)
Path = message("nav_msgs/Path", header=Header, poses=sequence[PoseStamped])
Transform = message("geometry_msgs/TransformStamped", header=Header, child_frame_id=str, transform=Pose)
TFMessage = message("tf2_msgs/TFMessage", transforms=sequence[Transform])
Command = message("geometry_msgs/TwistStamped", header=Header, twist=Twist)
PointField = message("sensor_msgs/PointField", name=str, offset=uint32, datatype=uint8, count=uint32)
PointCloud2 = message(
    "sensor_msgs/PointCloud2",
    header=Header,
    height=uint32,
    width=uint32,
    fields=sequence[PointField],
    is_bigendian=bool,
    point_step=uint32,
    row_step=uint32,
    data=sequence[uint8],
    is_dense=bool,
)
Bytes = message("std_msgs/UInt8MultiArray", layout=Layout, data=sequence[uint8])

CELL = 0.075


def pose(x, y, z=0.0, yaw=0.0):
    return Pose(Vector3(x, y, z), Quaternion(0.0, 0.0, np.sin(yaw / 2), np.cos(yaw / 2)))


def transform(time, parent, child, *place):
    return TFMessage([Transform(header(time, parent), child, pose(*place))])


def grid_map(time, heights, corner=(0.0, 0.0), start=(0, 0), layer="elevation"):
    """As grid_map sends a map that has moved: a column-major matrix, indexed west and south from `start`."""
    matrix = np.roll(heights[:, ::-1].T, start, axis=(0, 1))
    along_x, along_y = matrix.shape
    layout = Layout([Dimension("column_index", along_y, matrix.size), Dimension("row_index", along_x, along_x)], 0)
    size = np.array(matrix.shape) * CELL
    info = GridMapInfo(CELL, *size, pose(*(corner + size / 2)))
    data = [Float32MultiArray(layout, matrix.flatten("F").tolist())]
    return GridMap(header(time, "map"), info, [layer], [layer], data, *start)


def layer(grid, name):
    array = grid.data[grid.layers.index(name)]
    sizes = {own.label: own.size for own in array.layout.dim}
    matrix = np.array(array.data, np.float32).reshape((sizes["row_index"], sizes["column_index"]), order="F")
    return np.roll(matrix, (-grid.outer_start_index, -grid.inner_start_index), axis=(0, 1)).T[:, ::-1]


def centres(grid):
    """The x and the y of each cell."""
    info, middle = grid.info, grid.info.pose.position
    east, north = (np.arange(CELL / 2, length, CELL) - length / 2 for length in (info.length_x, info.length_y))
    return np.meshgrid(middle.x + east, middle.y - north)


def cloud(time, frame, points):
    fields = [PointField(name, 4 * place, 7, 1) for place, name in enumerate("xyz")]
    data = np.asarray(points, "<f4").tobytes()
    return PointCloud2(header(time, frame), 1, len(points), fields, False, 12, len(data), data, True)


def field(demo):
    """The demo's heights, from a TIFF of one plain strip."""
    file = (demo / "robots/field.tif").read_bytes()
    (first,) = struct.unpack_from("<I", file, 4)
    tags = dict(struct.unpack_from("<H6xI", file, first + 2 + 12 * place) for place in range(file[first]))
    cols, rows, strip = tags[256], tags[257], tags[273]
    return np.frombuffer(file, "<f4", rows * cols, strip).reshape(rows, cols)

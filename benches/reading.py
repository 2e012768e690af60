"""Reading a simulated IMU from tables and bags."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import simulated
from .harness import OURS, Row, Setup, Trial

START_NS = 1_700_000_000 * 10**9
TABLES = {
    "CSV, 5 decimals": "short.csv",
    "CSV, nanoseconds and 16 digits": "long.csv",
    "CSV, decimal commas": "commas.csv",
    "CSV, dates": "dates.csv",
    "CSV, gzip": "short.csv.gz",
    "Parquet": "table.parquet",
}
BAGS = {
    "ROS 1": "plain.bag",
    "ROS 1, lz4": "LZ4.bag",
    "ROS 1, bz2": "BZ2.bag",
    "MCAP": "MCAP",
    "MCAP, zstd": "MCAP-STORAGE",
    "sqlite3": "SQLITE3",
    "sqlite3, zstd of each message": "SQLITE3-MESSAGE",
}
IMU = "sensor_msgs/msg/Imu"


@cache
def samples(count: int) -> pd.DataFrame:
    return simulated.imu(np.random.default_rng(0), count // 100, 0)


@cache
def table(path: Path, count: int) -> Path:
    rows, stamps = samples(count), START_NS + 10**7 * np.arange(count)
    if path.suffix == ".parquet":
        rows.to_parquet(path)
    elif path.suffix == ".xlsx":
        rows.round(5).to_excel(path, index=False)
    elif "long" in path.name:
        rows.assign(time=stamps).to_csv(path, index=False)
    elif "commas" in path.name:
        rows.round(5).to_csv(path, index=False, sep=";", decimal=",")
    elif "dates" in path.name:
        rows.round(5).assign(time=pd.to_datetime(stamps)).to_csv(path, index=False)
    else:
        rows.round(5).to_csv(path, index=False)
    return path


@cache
def bag(path: Path, count: int) -> Path:
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_typestore

    is_old = path.suffix == ".bag"
    writer: Any
    store: Any = get_typestore(Stores.ROS1_NOETIC if is_old else Stores.ROS2_HUMBLE)
    storage, _, packing = path.stem.split("_")[1].partition("-")
    if is_old:
        writer = rosbag1.Writer(path)
        if storage != "plain":
            writer.set_compression(rosbag1.Writer.CompressionFormat[storage])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        if packing:
            writer.set_compression(rosbag2.CompressionMode[packing], rosbag2.CompressionFormat.ZSTD)
    names = (
        "std_msgs/msg/Header",
        "builtin_interfaces/msg/Time",
        "geometry_msgs/msg/Vector3",
        "geometry_msgs/msg/Quaternion",
        IMU,
    )
    kinds, spread = {name.split("/")[-1]: store.types[name] for name in names}, np.zeros(9)
    with writer:
        topic = writer.add_connection("/imu", IMU, typestore=store)
        for at, row in enumerate(samples(count).to_numpy().tolist()):
            stamp = START_NS + 10**7 * at
            header = kinds["Header"](*[at] * is_old, kinds["Time"](*divmod(stamp, 10**9)), "imu")
            turn, push = kinds["Vector3"](*row[4:]), kinds["Vector3"](*row[1:4])
            message = kinds["Imu"](header, kinds["Quaternion"](0, 0, 0, 1), spread, turn, spread, push, spread)
            writer.write(topic, stamp, (store.serialize_ros1 if is_old else store.serialize_cdr)(message, IMU))
    return path


def found(count: int, largest_az: float) -> str:
    return f"{count} rows, az to {largest_az:.2f}"


def ours(file: Callable[[], Path]) -> Trial:
    import groundsense

    return Trial(partial(groundsense.read, file()), lambda rows: found(len(rows), rows["az"].max()))


def with_pandas(file: Callable[[], Path]) -> Trial:
    path = file()
    options: dict[str, Any] = {"sep": ";", "decimal": ","} if "commas" in path.name else {}
    options |= {"parse_dates": ["time"] if "dates" in path.name else None}
    readers: dict[str, Any] = {".parquet": pd.read_parquet, ".xlsx": pd.read_excel}
    read = readers.get(path.suffix, partial(pd.read_csv, **options))
    return Trial(partial(read, path), lambda rows: found(len(rows), rows["az"].max()))


def with_polars(file: Callable[[], Path]) -> Trial:
    import polars

    path = file()
    options: dict[str, Any] = {"separator": ";", "decimal_comma": True} if "commas" in path.name else {}
    read: Any = partial(polars.read_csv, try_parse_dates="dates" in path.name, **options)
    read = polars.read_parquet if path.suffix == ".parquet" else read
    return Trial(partial(read, path), lambda rows: found(len(rows), rows["az"].max()))


def with_rosbags(file: Callable[[], Path]) -> Trial:
    from rosbags.highlevel import AnyReader

    def read(path: Path) -> list[tuple[float, ...]]:
        rows: list[tuple[float, ...]] = []
        with AnyReader([path]) as reader:
            for connection, _, raw in reader.messages():
                imu: Any = reader.deserialize(raw, connection.msgtype)
                stamp, a, w = imu.header.stamp, imu.linear_acceleration, imu.angular_velocity
                rows.append((stamp.sec + 1e-9 * stamp.nanosec, a.x, a.y, a.z, w.x, w.y, w.z))
        return rows

    return Trial(partial(read, file()), lambda rows: found(len(rows), max(row[3] for row in rows)))


def rows(setup: Setup) -> Iterator[Row]:
    def row(job: str, kind: str, count: int, file: Callable[[], Path], peers: dict[str, Callable[..., Trial]]) -> Row:
        contenders: dict[str, Callable[..., Trial]] = {OURS: ours, **peers}
        return Row(job, f"{kind}, {count} rows", {name: partial(own, file) for name, own in contenders.items()})

    def cases(kinds: dict[str, str], many: int) -> tuple[tuple[str, str, int], ...]:
        return setup.sizes((*next(iter(kinds.items())), 1000), *((*own, many) for own in kinds.items()))

    for kind, name, count in [*cases(TABLES, 300_000), ("Workbook", "table.xlsx", 10_000)]:
        peers: dict[str, Callable[..., Trial]] = {"pandas": with_pandas}
        peers |= {} if kind == "Workbook" else {"polars": with_polars}
        yield row("read a table", kind, count, partial(table, setup.scratch / f"{count}_{name}", count), peers)
    for kind, name, count in cases(BAGS, 50_000):
        yield row(
            "read a bag", kind, count, partial(bag, setup.scratch / f"{count}_{name}", count), {"rosbags": with_rosbags}
        )

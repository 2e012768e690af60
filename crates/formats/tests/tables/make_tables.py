"""Writes the tests' tables with independent writers: pip install numpy pyarrow openpyxl xlwt"""

import gzip
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt

HERE = Path(__file__).parent
Rows = list[list[Any]]


def text(rows: Rows, separator: str = ",") -> str:
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def xlsx(name: str, **sheets: Rows) -> None:
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(HERE / name)


def parquet(name: str, columns: dict[str, Any], **options: Any) -> None:
    pq.write_table(pa.table(columns), HERE / name, store_schema=False, **options)


def by_column(rows: Rows) -> dict[str, Any]:
    return {name: [row[at] for row in rows[1:]] for at, name in enumerate(rows[0])}


# A simulated drive: two seconds of faint noise, then two of strong.
noise = np.random.default_rng(0).normal(size=(400, 6)) * [1, 1, 1, 0.05, 0.05, 0.05]
values = np.round(noise * np.repeat([0.1, 1.2], 200)[:, None] + [0, 0, 9.81, 0, 0, 0], 3)
drive: Rows = [["time", "ax", "ay", "az", "wx", "wy", "wz"]]
drive += [[at / 100, *row] for at, row in enumerate(values.tolist())]
(HERE / "drive.csv").write_text(text(drive))
(HERE / "drive.csv.gz").write_bytes(gzip.compress(text(drive).encode(), mtime=0))
xlsx("drive.xlsx", Notes=[["Driven on Monday"]], IMU=[["Drive 3"], [], *drive])
parquet("drive.parquet", by_column(drive), row_group_size=150)

# Three samples, in many types. The second lacks its az.
start = datetime(2023, 11, 14, 22, 13, 20, 250000)
instants = [start + timedelta(seconds=at) for at in range(3)]
nanos = [1_700_000_000_250_000_000 + at * 10**9 for at in range(3)]
az, wx, labels = [9.75, None, -1.5], [1, 2, -3], ["ice", "ice", 'wet, "soft"']
plain = {"az": az, "wx": wx, "label": labels}
parquet("snappy.parquet", {"time": pa.array(nanos, pa.timestamp("ns", "UTC")), **plain}, compression="snappy")
parquet("int96.parquet", {"__index_level_0__": instants, **plain}, use_deprecated_int96_timestamps=True)
nested = {
    "header": [{"stamp": {"sec": own // 10**9, "nanosec": own % 10**9}, "frame_id": "imu"} for own in nanos],
    "covariance": [[0.0] * 9] * 3,
    "linear_acceleration": [None if z is None else {"z": z} for z in az],
    "angular_velocity": [{"x": x} for x in wx],
    "label": pa.array(labels).dictionary_encode(),
}
parquet("zstd.parquet", nested, compression="zstd", data_page_version="2.0")
narrow = {"timestamp": pa.array(nanos, pa.uint64()), "az": pa.array(az, pa.float32()), "wx": pa.array(wx, pa.int8())}
parquet("lz4.parquet", {**narrow, "label": labels}, compression="lz4", row_group_size=2)
spelled = {
    "date": [own.date() for own in instants],
    "time": [own.time() for own in instants],
    "az": [None if z is None else Decimal(str(z)) for z in az],
    "wx": np.array(wx, np.float16),
}
parquet("gzip.parquet", {**spelled, "label": labels}, compression="gzip")
cells: Rows = [list(row) for row in zip(instants, az, wx, labels, strict=True)]
xlsx("dates.xlsx", Log=[["time", "az", "wx", "label"], *cells])
xlsx(
    "days.xlsx", Log=[["Date", "Time", "az", "wx", "label"], *([own.date(), own.time(), *rest] for own, *rest in cells)]
)

lists: dict[str, Rows] = {
    "manifest": [["file", "label", "start", "fold"], ["drive.csv", "wet grass", 1.5, 1], ["b.csv", "ice", None, 2]],
    "trail": [["t", "x", "y", "z", "roll", "pitch", "yaw"], [0.5, 500000.001, 2, 3, 0, 0, 1]],
    "triggers": [["date", "time", "length"], [date(2026, 5, 14), time(8, 0, 30), 4.2]],
    "labels": [["start", "end", "label"], [1.5, 2.75, "wet grass"]],
}
xlsx("lists.xlsx", **{name: rows for name, rows in lists.items() if name in ("manifest", "trail")})
xlsx("triggers.xlsx", Sheet=lists["triggers"])
xlsx("labels.xlsx", Sheet=lists["labels"][1:])
for name, rows in lists.items():
    parquet(f"{name}.parquet", by_column(rows))
parquet("instants.parquet", {"time": [datetime(2026, 5, 14, 8, 0, 30, tzinfo=UTC)]})
xlsx("two.xlsx", Monday=drive[:3], Tuesday=drive[:4])


def sensor(stem: str, unit: str, columns: slice, less: float = 0) -> Rows:
    header = ["Time (s)", *(f"{stem} {axis} ({unit})" for axis in "xyz")]
    return [header, *([row[0], *row[columns][:2], round(row[columns][2] - less, 3)] for row in drive[1:4])]


# As phyphox lays out its exports.
phyphox: dict[str, Rows] = {
    "Linear Acceleration": sensor("Linear Acceleration", "m/s^2", slice(1, 4), 9.81),
    "Accelerometer": sensor("Acceleration", "m/s^2", slice(1, 4)),
    "Gyroscope": sensor("Gyroscope", "rad/s", slice(4, 7)),
    "Location": [["Time (s)", "Latitude (°)", "Longitude (°)", "Velocity (m/s)"], [0, 60.5, 24.25, "NaN"]],
}
device: Rows = [["property", "value"], ["version", "1.1.16"]]
with zipfile.ZipFile(HERE / "phyphox.zip", "w") as archive:
    for name, rows in {**phyphox, "meta/device": device}.items():
        member = text(rows, ";").replace(".", ",")
        archive.writestr(zipfile.ZipInfo(f"{name}.csv"), member, zipfile.ZIP_DEFLATED)
book = xlwt.Workbook()
for name, rows in {**phyphox, "Metadata Device": device}.items():
    sheet = book.add_sheet(name)
    for line, row in enumerate(rows):
        for place, cell in enumerate(row):
            sheet.write(line, place, cell)
book.save(HERE / "phyphox.xls")

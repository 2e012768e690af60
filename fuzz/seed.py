"""Fills fuzz/corpus from the tests' files, in the shape that each target takes: pip install rosbags mcap"""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from mcap.reader import make_reader
from rosbags.rosbag1 import Reader

HERE = Path(__file__).parent
TESTS = HERE.parent / "crates/formats/tests"
ROBOT_BAGS = "../../groundsense/tests/robot_bags"
CUT = b"<cut>"
TABLES = [
    b"A title\r\n\r\nTime (s);Acc X (g);az;label\r\n0,00;1,5;2;ice\r\n0,01;1,5;2;ice\r\n",
    b'time,ax,az,label\ns,g,g,\n2024-05-14T08:00:00.010+02:00,1,2,"a,b"\n14.05.2024 08:00:00.02,1e3,-2,c\n',
    b"#sec,nsec,az\n1700000000,10000000,9.8123456789012345\n1700000000,20000000,nan\n",
    "time\taz\n0\t1\n".encode("utf-16"),
]
LISTS = [
    b"file,label,start (ms),end,group,fold,with,map\na.csv,ice,0,8:00:01,a,1,b.csv;c.csv,m.tif\n",
    b"time,label,speed\n2024-05-14 08:00:01,car,50\n2024-05-14 08:00:09,truck,40\n",
    b"0.5\t2,5\tcar\n\\\t100\t2000\n",
    *[b"run,t,x,y,z,qw,qx,qy,qz,v_cmd\n0,0,1,2,0,1,0,0,0,0.5\n0,0.1,1,2.1,0,1,0,0,0,0.5\n"] * 2,
    *[b"x,y,yaw (deg),Heading\n1,2,90,0\n"] * 2,
    b"/**:\n  ros__parameters:\n    speeds: &a {ice: 0.5}\n    topic: [imu, *a]\n",
    b"2024-05-14T08:00:00+03:00[Europe/Helsinki]",
    b'=a "b", c',
]


def files(pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(TESTS.glob(pattern)) if path.is_file() and path.suffix != ".py"]


def names_in(target: str, constant: str) -> list[str]:
    source = (HERE / f"targets/{target}.rs").read_text()
    return re.findall(r'"(.+?)"', source.split(f"const {constant}:")[1].split("];\n")[0])


def members(archive: str, constant: str) -> bytes:
    with zipfile.ZipFile(TESTS / "tables" / archive) as packed:
        held = packed.namelist()
        return b"\x1c".join(
            packed.read(name)[:1500] if name in held else b"" for name in names_in("recording", constant)
        )


def recordings() -> Iterator[bytes]:
    yield from (bytes([0, how]) + b"0.01,1.5,-2e3\n0.02,1,2\n" for how in range(0, 60, 11))
    for table in [*TABLES, files("tables/drive.csv")[0][:600]]:
        yield from (bytes([kind, how]) + table for kind in (1, 2) for how in (0, 5))
    yield from (b"\2\0" + table for table in files("tables/*") if len(table) < 8000)
    yield from (bytes([kind, 0]) + members("phyphox.zip", "EXPORT") for kind in (3, 4))
    yield b"\5\0" + members("dates.xlsx", "WORKBOOK")


def first_messages() -> Iterator[tuple[list[int], str, bytes, bytes]]:
    """For each topic: the target's ways to read it, its type, its definition and its first message."""
    for path in [TESTS / "bags/robot.bag", TESTS / "bags/drive.bag", TESTS / ROBOT_BAGS / "grid_map.bag"]:
        with Reader(path) as bag:
            for topic in bag.connections:
                yield [0], topic.msgtype, topic.msgdef.data.encode(), bytes(next(bag.messages([topic]))[2])
    for whole in files("bags/robot.mcap") + files("bags/none.mcap") + files(f"{ROBOT_BAGS}/*.mcap"):
        backwards = make_reader(io.BytesIO(whole)).iter_messages(reverse=True)
        firsts = {schema.name: (schema.data, message.data) for schema, _, message in backwards if schema}
        yield from (([1, 2], kind, *first) for kind, first in firsts.items())


def messages() -> Iterator[bytes]:
    kinds = {kind: number for number, kind in enumerate(names_in("message", "KINDS"))}
    for ways, kind, definition, message in first_messages():
        choice = kinds.get(kind.replace("/msg/", "/"), 0)
        yield from (bytes([16 * way + choice]) + definition + CUT + message for way in ways)
    # The tests' bags have no stamped sound and no arrays.
    yield from (bytes([32 + kind]) + CUT + b"\0\1\0\0" + struct.pack("<3I32x", 0, 0, 4) for kind in range(10, 16))


def rasters() -> Iterator[bytes]:
    yield from files("maps/*")
    yield b"ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n1 2\n3 -9\n"
    chunks = [struct.pack(">4s2I2B3x", b"IHDR", 2, 2, 16, 0), b"IDAT" + zlib.compress(bytes(10)), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    png = b"\x89PNG\r\n\x1a\n" + b"".join(framed)
    band = b"<PAMRasterBand><NoDataValue>0</NoDataValue><Offset>1</Offset><Scale>0.01</Scale></PAMRasterBand>"
    yield CUT.join([png, b"1\n0\n0\n-1\n0.5\n1.5\n", band, b'PROJCS["a",UNIT["foot",0.3048]]', png])


def sounds() -> Iterator[bytes]:
    pcm = struct.pack("<4sI8sI2H2I2H4sI64x", b"RIFF", 100, b"WAVEfmt ", 16, 1, 1, 8000, 16000, 2, 16, b"data", 64)
    yield from (bytes([kind, 2]) + sound for kind in (0, 1) for sound in [pcm, *files("sounds/*")])
    yield from [b"\2\0s16le:16000\n" + bytes(64), b"\x03\x0020240514_080000.wav"]


SEEDS = {
    "model": files("../../groundsense/tests/released/*/*.model"),
    "recording": list(recordings()),
    "lists": [bytes([kind]) + text for kind, text in enumerate(LISTS)],
    "sound": list(sounds()),
    "ros1_bag": files("bags/*.bag") + files(f"{ROBOT_BAGS}/*.bag"),
    "mcap": files("bags/*.mcap") + files(f"{ROBOT_BAGS}/*.mcap"),
    "sqlite_bag": [
        *files("bags/*.db3"),
        CUT.join([*files("bags/sqlite_none/*.db3"), *files("bags/sqlite_none/*.yaml")]),
        CUT.join([*files("bags/logged.db3"), b"", *files("bags/logged.db3-wal")]),
    ],
    "message": list(messages()),
    "cloud": files("clouds/*"),
    "raster": list(rasters()),
}
for target, seeds in SEEDS.items():
    (HERE / "corpus" / target).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (HERE / "corpus" / target / f"seed-{number}").write_bytes(seed)

"""Writes the tests' clouds with independent writers: pip install laspy lazrs pyproj pypcd4 plyfile"""

from pathlib import Path

import laspy
import numpy as np
import plyfile
import pypcd4
import pyproj

HERE = Path(__file__).parent
at = np.arange(60)
x, y, z = 500000 + at * 0.25, 5400000 + at % 7 * 0.5, at % 5 * 0.125 - 0.25
rgb = np.stack([at * 4, 255 - at, at % 3 * 100], axis=1).astype(np.uint8)


def las(name, version, point_format, system, colour_factor=257, noise=False):
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.scales, header.offsets = [0.001] * 3, [500000, 5400000, 0]
    header.add_crs(pyproj.CRS(system))
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = x, y, z
    cloud.red, cloud.green, cloud.blue = rgb.T.astype(np.uint16) * colour_factor
    if noise:
        cloud.classification = np.select([at == 0, at == 1], [7, 18], 2)
        cloud.withheld = at == 2
    cloud.write(HERE / name)


las("v12.las", "1.2", 2, "EPSG:32633", colour_factor=1, noise=True)
las("v13.laz", "1.3", 3, "EPSG:32633")
las("v14.laz", "1.4", 7, "EPSG:32633", noise=True)
las("feet.laz", "1.2", 2, "EPSG:2992")
las("degrees.laz", "1.4", 7, "EPSG:4326")

columns = [at, x, y, z, pypcd4.PointCloud.encode_rgb(rgb)]
types = [np.uint16, np.float64, np.float64, np.float32, np.float32]
cloud = pypcd4.PointCloud.from_points(columns, ["ring", "x", "y", "z", "rgb"], types)
cloud.save(HERE / "binary.pcd", encoding=pypcd4.Encoding.BINARY)
cloud.save(HERE / "compressed.pcd", encoding=pypcd4.Encoding.BINARY_COMPRESSED)

layout = [("x", "f8"), ("y", "f8"), ("z", "f4"), ("red", "u1"), ("green", "u1"), ("blue", "u1")]
vertices = plyfile.PlyElement.describe(np.array(list(zip(x, y, z, *rgb.T, strict=True)), layout), "vertex")
faces = plyfile.PlyElement.describe(np.array([([0, 1, 2],)], [("vertex_indices", "i4", 3)]), "face")
camera = plyfile.PlyElement.describe(np.array([(1.0,)], [("focal", "f4")]), "camera")
for name, options in {"text": {"text": True}, "little": {"byte_order": "<"}, "big": {"byte_order": ">"}}.items():
    plyfile.PlyData([camera, vertices, faces], **options).write(HERE / f"{name}.ply")

"""Writes the test maps with GDAL, through rasterio. Run it in this folder."""

import numpy as np
import rasterio
from rasterio.transform import Affine

ROWS, COLS = np.mgrid[:19, :21]
HEIGHTS = ROWS * 21.0 + COLS
PLACE = Affine(0.5, 0, 500000.25, 0, -0.5, 4100000.75)


def write(name, bands, dtype="float32", nodata=None, point=False, scale=None, **options):
    bands = np.array(bands).astype(dtype)
    if nodata is not None:
        bands[0][bands[0] == 23] = nodata
    options = {"transform": PLACE, "crs": "EPSG:32633", "compress": "deflate"} | options
    with rasterio.open(name, "w", "GTiff", 21, 19, len(bands), dtype=dtype, nodata=nodata, **options) as out:
        if point:
            out.update_tags(AREA_OR_POINT="Point")
        if scale:
            out.scales, out.offsets = [scale[0]], [scale[1]]
        out.write(bands)


TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}
COLOURED = [HEIGHTS, ROWS, COLS, ROWS + COLS]
write("tiled-lzw.tif", [HEIGHTS], "int16", -32768, compress="lzw", predictor=2, **TILES)
write("zstd-big.tif", [HEIGHTS], "float64", -1.7976931348623157e308, compress="zstd", predictor=3, bigtiff="yes")
write("point.tif", [HEIGHTS], nodata=np.nan, point=True, endianness="big", blockysize=4)
write("south-up.tif", [HEIGHTS[::-1]], "uint16", 65535, transform=Affine(0.5, 0, 500000.25, 0, 0.5, 4099991.25))
write("scaled.tif", [np.where(HEIGHTS == 23, 23, HEIGHTS * 4 + 400)], "int32", -1, scale=(0.25, -100))
write("bands.tif", COLOURED, nodata=-9999)
write("planes.tif", COLOURED, nodata=-9999, interleave="band", **TILES)
write("sparse.tif", [np.where(COLS < 16, HEIGHTS, -9999)], nodata=-9999, sparse_ok=True, **TILES)
write("colour.tif", COLOURED[1:], "uint8", photometric="rgb")
write("degrees.tif", [HEIGHTS], crs="EPSG:4326", transform=Affine(0.01, 0, 15, 0, -0.01, 37))
write("feet.tif", [HEIGHTS], crs="EPSG:2263", geotiff_version="1.1")
write("rotated.tif", [HEIGHTS], transform=PLACE * Affine.rotation(10))
write("oblong.tif", [HEIGHTS], transform=PLACE * Affine.scale(1, 2))

"""Writes a global int8 grid as compressed tiles, which src/geodata/tiled_grid.c reads.

A grid is an array [row][column][channel] of nodes from 90 N and 180 W. It repeats 180 W as its last
column, and has a row on each pole. A tile spans TILE_DEGREES and includes the nodes on all four edges.
The file is a little-endian uint32 offset per tile, one for the end, and then each tile's zlib stream.
A stream holds [channel][row][column], each value less its western neighbour, modulo 256.
"""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TILE_DEGREES = 10
EARTH_RADIUS_KM = 6371.007


def write_grid(grid: Array, path: Path) -> None:
    step = (grid.shape[0] - 1) * TILE_DEGREES // 180
    values = np.rint(grid).clip(-127, 127).astype(np.int8)
    streams = []
    for row in range(0, grid.shape[0] - 1, step):
        for column in range(0, grid.shape[1] - 1, step):
            tile = values[row : row + step + 1, column : column + step + 1].transpose(2, 0, 1)
            streams.append(zlib.compress(np.diff(tile, prepend=np.int8(0)).tobytes(), 9))
    offsets = np.cumsum([4 * (len(streams) + 1), *map(len, streams)]).astype("<u4")
    path.write_bytes(offsets.tobytes() + b"".join(streams))


def make_node_coordinates(nodes_per_degree: int) -> tuple[Array, Array]:
    """Returns the longitude and the latitude of every node."""
    longitude, latitude = np.meshgrid(
        np.linspace(-180, 180, 360 * nodes_per_degree + 1), np.linspace(90, -90, 180 * nodes_per_degree + 1)
    )
    return longitude, latitude


def to_cartesian_km(longitude: Array, latitude: Array) -> Array:
    x, y = np.radians(longitude), np.radians(latitude)
    return EARTH_RADIUS_KM * np.stack([np.cos(y) * np.cos(x), np.cos(y) * np.sin(x), np.sin(y)], -1)

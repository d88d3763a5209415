"""Encodes polygons in the format that src/geodata/packed_shape.c reads.

A file is a sequence of open rings, each shell followed by its holes. A ring is a varint, 2 * vertex count
+ (1 for a hole), and then each vertex as zigzag varint differences in x and y from the preceding vertex.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np


def encode_varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + encode_varint(value >> 7)


def pack_polygons(polygons: Iterable[Any], scale: int) -> bytes:
    """Multiplies the coordinates of the shapely `polygons` by `scale`, and rounds them to integers."""
    packed, previous = bytearray(), np.zeros(2, int)
    for polygon in polygons:
        for index, ring in enumerate([polygon.exterior, *polygon.interiors]):
            points = np.rint(np.array(ring.coords)[:-1] * scale).astype(int)
            packed += encode_varint(2 * len(points) + (index > 0))
            for step in np.diff(points, axis=0, prepend=[previous]).ravel().tolist():
                packed += encode_varint(2 * step if step >= 0 else -2 * step - 1)
            previous = points[-1]
    return bytes(packed)

"""Encodes Natural Earth's land outlines (public domain) into src/geodata/land.bin.

    npm pack world-atlas@2.0.2 && tar xf world-atlas-2.0.2.tgz
    python tools/geodata/make_land.py package/land-10m.json src/geodata/land.bin

The format is that of packed_shape.py, in units of 1/200 degree. Saved models depend on these bytes.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from packed_shape import pack_polygons

UNITS_PER_DEGREE = 200
TOLERANCE_DEGREES = 0.008


def convert_ring_to_planar(ring: Any) -> Any:
    """Returns the planar polygon of a spherical `ring`, which may cross 180° or enclose the south pole."""
    longitude = np.unwrap(ring[:, 0], period=360)
    points = np.c_[longitude, ring[:, 1]]
    if abs(longitude[-1] - longitude[0]) > 180:
        points = np.r_[points, [[longitude[-1], -90], [longitude[0], -90]]]
    polygon = shapely.make_valid(shapely.Polygon(points), method="structure", keep_collapsed=False)
    copies = [
        shapely.transform(polygon, lambda coordinates, offset=offset: coordinates + [offset, 0])
        for offset in (-360, 0, 360)
    ]
    return shapely.union_all(shapely.intersection(copies, shapely.box(-180, -90, 180, 90)))


def read_polygons(path: Path) -> list[Any]:
    topology = json.loads(path.read_text())
    scale, translate = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + translate for arc in topology["arcs"]]
    areas = []
    for polygon in topology["objects"]["land"]["geometries"][0]["arcs"]:
        rings = [np.concatenate([arcs[i] if i >= 0 else arcs[~i][::-1] for i in ring]) for ring in polygon]
        shell, *holes = [convert_ring_to_planar(ring) for ring in rings]
        areas.append(shell.difference(shapely.union_all(holes)) if holes else shell)
    parts = shapely.get_parts(shapely.union_all(areas))
    return sorted((part for part in parts if part.area > 0), key=lambda part: -part.area)


if __name__ == "__main__":
    simplified = shapely.simplify(read_polygons(Path(sys.argv[1])), TOLERANCE_DEGREES)
    Path(sys.argv[2]).write_bytes(pack_polygons(simplified, UNITS_PER_DEGREE))

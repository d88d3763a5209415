"""Rebuilds the realm polygons in src/geodata from Natural Earth (public domain); `make geodata` runs this.

Each file holds one valid multipolygon whose rings neither cross nor touch, in the format of packed_shape.py.
Shells run counterclockwise and holes clockwise. src/geodata/realm.c must agree with UNITS_PER_DEGREE.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio.raw
import shapely
from numpy.typing import NDArray
from packed_shape import pack_polygons

Array = NDArray[Any]
UNITS_PER_DEGREE = 1000
KM_PER_DEGREE = 111.195
WORLD = shapely.box(-180, -90, 180, 90)
MAX_TOLERANCE_DEGREES = 0.008
RELATIVE_TOLERANCE = 0.02  # of the square root of a polygon's area, so that small islands keep their shape
MIN_AREA_SQUARE_DEGREES = 1e-5
LARGE_LAKE_KM2 = 1000
CORRIDOR_HALF_WIDTH_KM = 5
CORRIDOR_TOLERANCE_DEGREES = 0.01
CORRIDOR_PIECE_VERTICES = 16


def read_features(name: str) -> tuple[Array, Array]:
    """Returns the geometries of a Natural Earth layer, and their feature classes."""
    path = next(Path(sys.prefix, "share/cartopy").rglob(f"ne_10m_{name}.shp"))
    _, _, wkb, (classes,) = pyogrio.raw.read(path, columns=["featurecla"])
    return shapely.from_wkb(wkb), classes


def merge_polygons(polygons: Array) -> Any:
    return shapely.union_all(shapely.make_valid(polygons, method="structure", keep_collapsed=False))


def simplify_polygons(area: Any) -> Any:
    parts = shapely.get_parts(area)
    tolerances = np.minimum(RELATIVE_TOLERANCE * np.sqrt(shapely.area(parts)), MAX_TOLERANCE_DEGREES)
    return merge_polygons(shapely.simplify(parts, tolerances))


def compute_areas_km2(polygons: Array) -> Array:
    latitudes = np.radians(shapely.get_y(shapely.centroid(polygons)))
    return np.asarray(shapely.area(polygons) * KM_PER_DEGREE**2 * np.cos(latitudes))


def buffer_river(line: Any) -> list[Any]:
    """Buffers `line` in pieces, each of which is short enough to have one scale of longitude."""
    vertices = shapely.get_coordinates(line)
    corridors = []
    for first in range(0, len(vertices) - 1, CORRIDOR_PIECE_VERTICES):
        piece = vertices[first : first + CORRIDOR_PIECE_VERTICES + 1]
        scale = KM_PER_DEGREE * np.array([np.cos(np.radians(piece[:, 1].mean())), 1])
        corridor = shapely.LineString(piece * scale).buffer(CORRIDOR_HALF_WIDTH_KM, quad_segs=4)
        corridors.append(shapely.Polygon(shapely.get_coordinates(corridor.exterior) / scale))
    return corridors


def build_corridors() -> Any:
    rivers, classes = read_features("rivers_lake_centerlines")
    lines = shapely.get_parts(rivers[np.isin(classes, ["River", "Lake Centerline"])])
    corridors = merge_polygons(np.array([piece for line in lines for piece in buffer_river(line)]))
    return merge_polygons(shapely.simplify(shapely.get_parts(corridors), CORRIDOR_TOLERANCE_DEGREES))


def remove_slivers(area: Any) -> Any:
    def is_large(ring: Any) -> bool:
        return bool(shapely.Polygon(ring).area >= MIN_AREA_SQUARE_DEGREES)

    parts = [part for part in shapely.get_parts(area & WORLD) if part.area >= MIN_AREA_SQUARE_DEGREES]
    return merge_polygons(
        np.array([shapely.Polygon(p.exterior, [*filter(is_large, p.interiors)]) for p in parts])
    )


def get_rings(area: Any) -> Array:
    return np.asarray(shapely.get_rings(shapely.get_parts(area)))


def snap_to_units(area: Any) -> Any:
    """Returns `area` in integer units. A small square is added at each point where two rings would touch."""
    area = shapely.transform(remove_slivers(area), lambda points: points * UNITS_PER_DEGREE)
    area = shapely.set_precision(shapely.multipolygons(shapely.get_parts(area)), 1)
    limits = np.array([180, 90]) * UNITS_PER_DEGREE
    for half_side in range(1, 10):
        vertices = np.concatenate([shapely.get_coordinates(ring)[:-1] for ring in get_rings(area)])
        points, counts = np.unique(vertices, axis=0, return_counts=True)
        touching = points[counts > 1]
        if len(touching) == 0:
            break
        lower, upper = ((touching + offset).clip(-limits, limits).T for offset in (-half_side, half_side))
        squares = shapely.box(*lower, *upper)
        parts = shapely.get_parts(shapely.union(area, shapely.union_all(squares), grid_size=1))
        area = shapely.multipolygons(parts[shapely.area(parts) > 0])
    if not (area.is_valid and shapely.multilinestrings(get_rings(area)).is_simple):
        raise ValueError("rings cross or touch after snapping to integer units")
    return area


def write_realm(area: Any, path: Path) -> None:
    polygons = shapely.get_parts(shapely.orient_polygons(shapely.normalize(snap_to_units(area))))
    path.write_bytes(pack_polygons(sorted(polygons, key=lambda polygon: -polygon.area), 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the output directory")
    directory = parser.parse_args().output
    land = simplify_polygons(merge_polygons(read_features("land")[0]))
    polygons, classes = read_features("lakes")
    lakes = simplify_polygons(merge_polygons(polygons))
    # Natural Earth's alkaline lakes include dry salt pans, and it draws reservoirs too wide.
    natural_lakes = shapely.get_parts(merge_polygons(polygons[classes == "Lake"]))
    large_lakes = shapely.multipolygons(natural_lakes[compute_areas_km2(natural_lakes) >= LARGE_LAKE_KM2])
    write_realm(land.difference(simplify_polygons(large_lakes)), directory / "realm_land.bin")
    write_realm(WORLD.difference(land), directory / "realm_sea.bin")
    write_realm(lakes, directory / "realm_lake.bin")
    write_realm(lakes.union(build_corridors()), directory / "realm_freshwater.bin")


if __name__ == "__main__":
    main()

"""Checks the EOO of `assess` against SciPy's convex hull and GeographicLib's geodesic areas on WGS 84.

    .env-bench/bin/python bench/check_areas.py [RECORDS.csv ...]

Without files it checks random polygons: anywhere, across the antimeridian and around the poles.
"""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
from pyproj import Geod
from run import PROGRAM
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

WGS84 = Geod(ellps="WGS84")
RELATIVE_TOLERANCE = 0.005


def compute_geodesic_eoo_km2(points: pd.DataFrame) -> float:
    """Returns the area of the convex hull of `points`, or NaN if they span more than a hemisphere."""
    longitude, latitude = np.radians(points.longitude.to_numpy()), np.radians(points.latitude.to_numpy())
    vectors = np.c_[
        np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)
    ]
    axis = vectors.mean(axis=0)
    if (vectors @ axis).min() <= 0:
        solution = linprog(np.zeros(3), A_ub=-vectors, b_ub=-np.ones(len(vectors)), bounds=(None, None))
        if not solution.success:
            return float("nan")
        axis = solution.x
    plane = np.linalg.svd(axis[None])[2][1:]
    vertices = points.iloc[ConvexHull(vectors @ plane.T / (vectors @ axis)[:, None]).vertices]
    return abs(WGS84.polygon_area_perimeter(vertices.longitude, vertices.latitude)[0]) / 1e6


def generate_records(longitudes: tuple[float, float], latitudes: tuple[float, float]) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    tables = []
    for species in range(300):
        record_count, radius_metres = rng.integers(3, 40), 10 ** rng.uniform(4, 7.05)
        centre = (
            np.full(record_count, rng.uniform(*longitudes)),
            np.full(record_count, rng.uniform(*latitudes)),
        )
        x, y, _ = WGS84.fwd(
            *centre, rng.uniform(0, 360, record_count), radius_metres * rng.uniform(0, 1, record_count) ** 0.5
        )
        tables.append(pd.DataFrame({"species": f"s{species}", "longitude": x, "latitude": y}))
    return pd.concat(tables)


def check_eoo(name: str, records: pd.DataFrame) -> bool:
    records = records[["species", "longitude", "latitude"]].drop_duplicates()
    command = [str(PROGRAM), "assess", "-", "--quiet", "--trust-coordinates"]
    process = subprocess.run(
        command, input=records.to_csv(index=False), text=True, capture_output=True, check=True
    )
    actual = pd.read_csv(io.StringIO(process.stdout), index_col="species")
    actual = actual[actual.places >= 3]
    expected = pd.Series(
        {
            key: compute_geodesic_eoo_km2(rows)
            for key, rows in records.groupby("species")
            if key in actual.index
        }
    )
    relative_errors = (actual.eoo_km2 / np.maximum(expected, actual.aoo_km2) - 1).abs()
    hemisphere_mismatch_count = (actual.eoo_km2.isna() != expected.isna()).sum()
    print(
        f"{name}: {len(actual)} species; error: median {relative_errors.median():.4%},"
        f" max {relative_errors.max():.4%}; "
        f"beyond a hemisphere: {expected.isna().sum()}, mismatches {hemisphere_mismatch_count}"
    )
    return bool(relative_errors.max() < RELATIVE_TOLERANCE and not hemisphere_mismatch_count)


if __name__ == "__main__":
    datasets = {path: pd.read_csv(path) for path in sys.argv[1:]} or {
        "anywhere": generate_records((-180, 180), (-85, 85)),
        "antimeridian": generate_records((179.99, 180), (-70, 70)),
        "north pole": generate_records((-180, 180), (89.9, 90)),
        "south pole": generate_records((-180, 180), (-90, -89.9)),
    }
    sys.exit(sum(not check_eoo(name, records) for name, records in datasets.items()))

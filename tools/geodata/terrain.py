"""Elevation, depth, distance to the coast and sea temperature, from packaged open data."""

import sys
from functools import cache
from importlib.resources import files
from pathlib import Path

import h5py
import numpy as np
import pyogrio.raw
import shapely
from rasterio.features import rasterize
from rasterio.transform import from_origin
from scipy import ndimage
from scipy.io import netcdf_file
from scipy.spatial import KDTree
from tiled_grid import Array, make_node_coordinates, to_cartesian_km

FINE_NODES_PER_DEGREE = 12
COARSE_STEP = 6  # fine nodes per coarse node
NEIGHBOURHOOD_KM = 75


def read_natural_earth(name: str) -> Array:
    path = next(Path(sys.prefix, "share/cartopy").rglob(f"ne_10m_{name}.shp"))
    return shapely.from_wkb(pyogrio.raw.read(path, columns=[])[2])


@cache
def rasterize_land(all_touched: bool = False) -> Array:
    """Returns whether each fine node is on land or, with `all_touched`, whether any of its pixel is."""
    size = 1 / FINE_NODES_PER_DEGREE
    shape = 180 * FINE_NODES_PER_DEGREE + 1, 360 * FINE_NODES_PER_DEGREE + 1
    transform = from_origin(-180 - size / 2, 90 + size / 2, size, size)
    is_land = rasterize(read_natural_earth("land"), shape, transform=transform, all_touched=all_touched) > 0
    is_land[:, 0] = is_land[:, -1] = is_land[:, 1] & is_land[:, -2]
    is_land[-1] = True
    return is_land


def fill_from_nearest(values: Array, is_valid: Array) -> Array:
    return values[
        tuple(ndimage.distance_transform_edt(~is_valid, return_distances=False, return_indices=True))
    ]


def compute_height(ferret_directory: Path) -> Array:
    """Returns the signed square root of elevation or depth in metres, at the fine nodes."""
    with h5py.File(str(files("pvlib") / "data/Altitude.h5")) as file:
        codes = file["Altitude"][:]
    # pvlib's pixels lie half a step south-east of the nodes. They are not resampled, which would blur ridges.
    codes = np.pad(np.pad(codes, ((0, 1), (0, 0)), "edge"), ((0, 0), (0, 1)), "wrap")
    elevation = fill_from_nearest(codes * 28.0 - 450, codes != 255)
    with netcdf_file(ferret_directory / "etopo5.cdf", mmap=False) as file:
        relief = np.roll(file.variables["ROSE"][::-1], 180 * FINE_NODES_PER_DEGREE, axis=1)
    depth = -np.pad(relief, ((0, 0), (0, 1)), "wrap")
    is_land = rasterize_land() | ((codes != 255) & (elevation > 20))
    return np.where(is_land, np.sqrt(elevation.clip(min=0)), -np.sqrt(depth.clip(min=1)))


def compute_coast_distance() -> Array:
    """Returns ln(km + 10) to the nearest coast, at the fine nodes."""
    coast = shapely.get_coordinates(shapely.segmentize(read_natural_earth("coastline"), 0.05))
    coast = np.unique(np.round(coast * 20), axis=0) / 20
    tree = KDTree(to_cartesian_km(*coast.T), balanced_tree=False, compact_nodes=False)
    longitude, latitude = make_node_coordinates(FINE_NODES_PER_DEGREE)
    coarse = np.s_[::COARSE_STEP, ::COARSE_STEP]
    coarse_km = tree.query(to_cartesian_km(longitude[coarse], latitude[coarse]), eps=0.01)[0]
    km = ndimage.zoom(coarse_km, np.divide(longitude.shape, coarse_km.shape), order=1)
    is_near = km < 120
    km[is_near] = tree.query(to_cartesian_km(longitude[is_near], latitude[is_near]))[0]
    return np.log(km + 10)


def compute_local_moments(values: Array, is_valid: Array) -> tuple[Array, Array]:
    """Returns the Gaussian mean and standard deviation of the valid fine nodes around each coarse node."""
    sigma = NEIGHBOURHOOD_KM / 2 / 111.2 * FINE_NODES_PER_DEGREE
    weights = (is_valid + 1e-3)[:, :-1]
    powers = np.stack([weights * values[:, :-1] ** power for power in range(3)])
    powers = ndimage.gaussian_filter1d(powers, sigma, axis=1)[:, ::COARSE_STEP]
    for row, latitude in enumerate(np.linspace(90, -90, powers.shape[1])):
        row_sigma = sigma / max(np.cos(np.radians(latitude)), 0.2)
        powers[:, row] = ndimage.gaussian_filter1d(powers[:, row], row_sigma, mode="wrap")
    total, first, second = np.pad(powers[..., ::COARSE_STEP], ((0, 0), (0, 0), (0, 1)), "wrap")
    return first / total, np.sqrt((second / total - (first / total) ** 2).clip(min=0))


def compute_sea_temperature(ferret_directory: Path) -> Array:
    """Returns the annual mean surface temperature in degrees Celsius, at the coarse nodes."""
    with netcdf_file(ferret_directory / "levitus_climatology.cdf", mmap=False) as file:
        celsius, first_longitude = file.variables["TEMP"][0].astype(float), file.variables["XAXLEVITR"][0]
    celsius = np.tile(fill_from_nearest(celsius, celsius > -100), 2)
    longitude, latitude = make_node_coordinates(FINE_NODES_PER_DEGREE // COARSE_STEP)
    indexes = [latitude + 89.5, (longitude - first_longitude) % 360]
    return ndimage.map_coordinates(celsius, indexes, order=1, mode="nearest")

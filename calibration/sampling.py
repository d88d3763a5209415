"""Importance sampling of points around an expert range, with labels and area weights."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely
from expert_maps import (
    BUILD,
    EARTH_RADIUS_KM,
    WORK_DIRECTORY,
    Array,
    Dataset,
    project_equal_area,
    run_command,
)

LAND_CELLS_PER_DEGREE = 24
GROUP_SIZE = 4
ANCHOR_COUNT = 128


@dataclass
class PointSample:
    """Points in groups. Against a gridded range, a group is one cell, predicted by its highest score."""

    degrees: Array  # [group][GROUP_SIZE][2]
    is_inside: Array  # [group][GROUP_SIZE]
    weights: Array  # [group][GROUP_SIZE]: the area that a point represents, as a fraction of the range's


@cache
def load_land_raster() -> Array:
    run_command(BUILD / "calibration-features", "land", WORK_DIRECTORY / "land")
    return np.fromfile(WORK_DIRECTORY / "land", np.bool_).reshape(180 * LAND_CELLS_PER_DEGREE, -1)


def is_land(degrees: Array) -> Array:
    land = load_land_raster()
    rows = ((90 - degrees[..., 1]) * LAND_CELLS_PER_DEGREE).astype(int)
    columns = ((degrees[..., 0] + 180) * LAND_CELLS_PER_DEGREE).astype(int)
    return land[rows.clip(0, land.shape[0] - 1), columns.clip(0, land.shape[1] - 1)]


def to_unit_vectors(degrees: Array) -> Array:
    longitude, latitude = np.radians(degrees.T)
    return np.c_[np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]


@cache
def get_area_km2(dataset: Dataset, species: str) -> float:
    return project_equal_area(dataset.ranges[species]).area


@cache
def sample_interior_points(dataset: Dataset, species: str) -> Array:
    """Returns random points within the expert range."""
    shape, random = dataset.ranges[species], np.random.default_rng(0)
    shapely.prepare(shape)
    boxes = shapely.bounds(shapely.get_parts(shape))
    areas = np.prod(boxes[:, 2:] - boxes[:, :2], axis=1)
    boxes = boxes[random.choice(len(boxes), 20 * ANCHOR_COUNT, p=areas / areas.sum())]
    points = random.uniform(boxes[:, :2], boxes[:, 2:])
    return points[shapely.contains_xy(shape, points)][:ANCHOR_COUNT]


def scatter_points(anchors: Array, km: float, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Returns points around the unit vectors `anchors`, and their exact sampling density per km²."""
    width = (km / EARTH_RADIUS_KM) ** 2
    mass_on_sphere = 4 / (4 + width)
    quantile = random.uniform(0, mass_on_sphere, (count, 1))
    cosine = 1 - width * quantile / (1 - quantile) / 2
    centers = anchors[random.integers(len(anchors), size=count)]
    tangents = np.cross(centers, random.normal(size=(count, 3)))
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    points = cosine * centers + np.sqrt(1 - cosine**2) * tangents
    density = (width / np.square(2 + width - 2 * points @ anchors.T)).mean(1)
    degrees = np.degrees(np.c_[np.arctan2(points[:, 1], points[:, 0]), np.arcsin(points[:, 2].clip(-1, 1))])
    return degrees, density / (np.pi * mass_on_sphere * EARTH_RADIUS_KM**2)


def find_cell_corners(centers: Array, cell_degrees: float, is_terrestrial: bool) -> Array:
    """Returns a point near each corner of each cell, on land if `is_terrestrial` and the cell has any."""
    step_count = round(cell_degrees * LAND_CELLS_PER_DEGREE)
    steps = ((np.arange(step_count) + 0.5) / step_count - 0.5) * cell_degrees
    offsets = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    corners = 0.45 * cell_degrees * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    distances = np.linalg.norm(offsets - corners[:, None], axis=-1).astype(np.float32)
    points = centers[:, None] + offsets[distances.argmin(-1)]
    is_coastal = is_terrestrial & ~is_land(points).all(1)
    is_sea = ~is_land(centers[is_coastal, None] + offsets)
    points[is_coastal] = centers[is_coastal, None] + offsets[(distances + 9 * is_sea[:, None]).argmin(-1)]
    return points


def sample_points(
    dataset: Dataset, species: str, records: Array, group_count: int, random: np.random.Generator
) -> PointSample:
    """Samples around both the range and the records, so that omission and commission are both observed."""
    shape, cell_degrees = dataset.ranges[species], dataset.cell_degrees
    area_km2, interior_points = get_area_km2(dataset, species), sample_interior_points(dataset, species)
    is_terrestrial = dataset.name != "sharks" and is_land(np.r_[records, interior_points]).mean() > 0.25
    km = 0.35 * np.sqrt(area_km2) + 25
    thinned = records[np.unique((records * 111 / km).round(), axis=0, return_index=True)[1]]
    anchors = to_unit_vectors(np.r_[interior_points, random.choice(thinned, ANCHOR_COUNT // 2)])
    required_count = group_count if cell_degrees else group_count * GROUP_SIZE
    degrees, density = scatter_points(anchors, km, 2 * required_count, random)
    if cell_degrees:
        degrees = (np.floor(degrees / cell_degrees) + 0.5) * cell_degrees
    points = find_cell_corners(degrees, cell_degrees, is_terrestrial) if cell_degrees else degrees[:, None]
    is_inside = shapely.contains_xy(shape, degrees)
    usable = np.flatnonzero(is_land(points[:, 0]) | is_inside | (not is_terrestrial))
    trial_count = usable[required_count - 1] + 1 if len(usable) >= required_count else len(degrees)
    # If too few points are usable, they repeat and divide their weight.
    kept = (
        np.resize(usable[:required_count], required_count) if len(usable) else np.zeros(required_count, int)
    )
    weights = 1 / (density[kept] * trial_count * np.bincount(kept)[kept] * area_km2 * points.shape[1])
    return PointSample(
        points[kept].reshape(group_count, GROUP_SIZE, 2),
        is_inside[kept].repeat(points.shape[1]).reshape(group_count, GROUP_SIZE),
        weights.repeat(points.shape[1]).reshape(group_count, GROUP_SIZE).astype(np.float32),
    )

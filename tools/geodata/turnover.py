"""Fits land coordinates in which exp(-distance) is the cosine similarity of two cells' biotas.

A biota is a cell's reptile species (GARD 1.1) together with its ecoregions and biomes (RESOLVE 2017).
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio.raw
import shapely
import torch
from embedding import fit_coordinates
from rasterio.features import rasterize
from rasterio.transform import from_origin
from scipy import ndimage, sparse
from scipy.sparse.linalg import svds
from scipy.spatial import KDTree
from tiled_grid import Array, make_node_coordinates, to_cartesian_km
from torch import Tensor

DIMENSION_COUNT = 16
ROW_COUNT, COLUMN_COUNT = 360, 720
SUBDIVISION = 4
REGION_WEIGHT = 2.5  # of an ecoregion or biome, relative to a species with the same range
PAIRS_PER_CELL = 64


def weight_by_range_size(incidence: sparse.csr_array) -> sparse.csr_array:
    return incidence @ sparse.diags_array((incidence.sum(0) + 20) ** -0.5)


def read_species_incidence(path: Path) -> sparse.csr_array:
    table = pd.read_csv(path)
    cells = ((90 - table.latitude) * 2).astype(int) * COLUMN_COUNT + ((table.longitude + 180) * 2).astype(int)
    species = pd.factorize(table.species)[0]
    shape = ROW_COUNT * COLUMN_COUNT, species.max() + 1
    return sparse.csr_array((np.ones(len(table)), (cells, species)), shape)


def read_region_incidences(path: Path) -> list[sparse.csr_array]:
    """Returns each cell's fractional cover by ecoregions, and by biomes within realms."""
    _, _, wkb, (biomes, realms) = pyogrio.raw.read(path, columns=["BIOME_NAME", "REALM"])
    size = 0.5 / SUBDIVISION
    shapes = [(shape, index) for index, shape in enumerate(shapely.from_wkb(wkb)) if shape]
    raster = np.full((ROW_COUNT * SUBDIVISION, COLUMN_COUNT * SUBDIVISION), -1, np.int32)
    for all_touched in (True, False):
        rasterize(shapes, out=raster, transform=from_origin(-180, 90, size, size), all_touched=all_touched)
    rows, columns = np.nonzero(raster >= 0)
    cells = rows // SUBDIVISION * COLUMN_COUNT + columns // SUBDIVISION
    fractions = 1 / np.bincount(cells)[cells]
    biome_indexes = pd.factorize(pd.Series(zip(biomes, realms, strict=True)))[0]
    return [
        sparse.csr_array((fractions, (cells, groups)), (ROW_COUNT * COLUMN_COUNT, groups.max() + 1))
        for groups in (raster[rows, columns], biome_indexes[raster[rows, columns]])
    ]


def sample_pairs(positions: Array, tree: KDTree) -> Array:
    """Pairs each cell with others at log-uniform distances of 40 to 4,000 km."""
    random = np.random.default_rng(0)
    first = np.arange(len(positions)).repeat(PAIRS_PER_CELL)
    offsets = np.cross(positions[first], random.normal(size=(len(first), 3)))
    offsets *= (40 * 100 ** random.uniform(size=len(first)) / np.linalg.norm(offsets, axis=1))[:, None]
    targets = positions[first] + offsets
    targets *= np.linalg.norm(positions[0]) / np.linalg.norm(targets, axis=1, keepdims=True)
    km, second = tree.query(targets, distance_upper_bound=150)
    return np.c_[first, second][np.isfinite(km) & (first != second)]


def fit_turnover(directory: Path) -> Array:
    """Returns [row][column][dimension] at the coarse nodes, which are the corners of the cells."""
    regions = read_region_incidences(directory / "ecoregions.geojson")
    species = weight_by_range_size(read_species_incidence(directory / "reptile_cells.csv.gz"))
    biotas = sparse.hstack([species, *(REGION_WEIGHT * weight_by_range_size(r) for r in regions)]).tocsr()
    cells = np.flatnonzero(regions[0].sum(1)[: 300 * COLUMN_COUNT])  # north of Antarctica
    biotas = sparse.diags_array(biotas[cells].power(2).sum(1) ** -0.5) @ biotas[cells]
    positions = to_cartesian_km(
        (cells % COLUMN_COUNT + 0.5) / 2 - 180, 90 - (cells // COLUMN_COUNT + 0.5) / 2
    )
    tree = KDTree(positions)
    pairs = sample_pairs(positions, tree)
    chunks = np.array_split(pairs, 16)
    similarity = np.concatenate([(biotas[chunk[:, 0]] * biotas[chunk[:, 1]]).sum(1) for chunk in chunks])
    targets = torch.from_numpy(similarity).float()

    def compute_loss(squared_distances: Tensor, batch: Tensor) -> Tensor:
        # Square roots give dissimilar pairs enough weight to be placed far apart.
        return (torch.exp(-(squared_distances + 1e-4).sqrt() / 2) - targets[batch].sqrt()).square().mean()

    left, scales, _ = svds(biotas, 64, rng=0)
    projection = np.random.default_rng(0).normal(size=(67, DIMENSION_COUNT)) / DIMENSION_COUNT**0.5
    initial = np.c_[1.5 * left * scales, positions / 2500] @ projection
    coordinates = fit_coordinates(initial, pairs, compute_loss, 0.05, 900)
    km, nearest = tree.query(to_cartesian_km(*make_node_coordinates(2)), 4, eps=0.05)
    weights = (km[..., :1] / km) ** 4
    nodes = (coordinates[nearest] * weights[..., None]).sum(2) / weights.sum(2)[..., None]
    return np.where(km[..., :1] < 150, nodes, coordinates[nearest[..., 0]])


def compute_fauna_fields(directory: Path) -> Array:
    """Returns the smoothed ln(reptile richness + 1) and mean ln(range size in cells) at coarse nodes."""
    incidence = read_species_incidence(directory / "reptile_cells.csv.gz")
    sums = np.stack([incidence.sum(1), incidence @ np.log(incidence.sum(0))]).reshape(2, ROW_COUNT, -1)
    padded = np.pad(np.pad(sums, ((0, 0), (1, 1), (0, 0))), ((0, 0), (0, 0), (1, 1)), "wrap")
    richness, log_sizes = (ndimage.gaussian_filter(ndimage.uniform_filter(x, 2), 1)[1:, 1:] for x in padded)
    # Where there are no reptiles, the prior is a range of about 1,000 cells.
    return np.dstack([np.log1p(richness), (log_sizes + 3.5) / (richness + 0.5)])

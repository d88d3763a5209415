"""Fits sea coordinates whose distance is a detour: (distance by water)² = chord² + detour²."""

import numpy as np
import torch
from embedding import fit_coordinates
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from terrain import COARSE_STEP, FINE_NODES_PER_DEGREE, fill_from_nearest, rasterize_land
from tiled_grid import Array, make_node_coordinates, to_cartesian_km
from torch import Tensor

DIMENSION_COUNT = 8
CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]
MARGIN = 7  # fine nodes around a coarse cell within which water must connect
MAX_NODE_SHIFT = 6  # fine nodes from a coarse node to the water that it represents
GRAPH_OVERESTIMATE = 1.1  # of paths on an 8-connected grid
MAX_DETOUR_KM = 2500
SOURCE_COUNT = 2500


def find_water() -> Array:
    """Returns which fine nodes are sea. The straits that are narrower than a node are opened."""
    is_water = ~rasterize_land()
    for longitude, latitude in [(29.05, 41.12), (26.4, 40.2), (36.55, 45.3), (12.65, 56.05), (-5.5, 35.95)]:
        row, column = (round(value * FINE_NODES_PER_DEGREE) for value in (90 - latitude, longitude + 180))
        is_water[row - 2 : row + 3, column - 2 : column + 3] = True
    labels, _ = ndimage.label(is_water, np.ones((3, 3)))
    return is_water & (np.bincount(labels.ravel())[labels] > 1000)


def connect_nodes(is_water: Array) -> tuple[Array, Array, Array]:
    """Returns the fine node that each coarse node represents, as [2][row][column]; the edges between coarse
    nodes; and for each fine node a bit per corner of its coarse cell that it can reach by water."""
    shift, nearest = ndimage.distance_transform_edt(~is_water, return_indices=True)
    represented = nearest[:, ::COARSE_STEP, ::COARSE_STEP]
    is_wet = shift[::COARSE_STEP, ::COARSE_STEP] <= MAX_NODE_SHIFT
    is_coastal = ndimage.maximum_filter(~is_water, 3 * COARSE_STEP)[3::COARSE_STEP, 3::COARSE_STEP]
    masks = np.full(is_water.shape, 15, np.int8)
    corner_labels = np.stack([is_wet[i : i + 360, j : j + 720] for i, j in CORNERS], -1).astype(int)
    for row, column in np.argwhere(is_coastal & corner_labels.any(-1)):
        top, left = row * COARSE_STEP, column * COARSE_STEP
        origin = np.array([max(top - MARGIN, 0), max(left - MARGIN, 0)])
        window = is_water[origin[0] : top + COARSE_STEP + MARGIN, origin[1] : left + COARSE_STEP + MARGIN]
        labels = fill_from_nearest(ndimage.label(window, np.ones((3, 3)))[0], window)
        corners = np.array([represented[:, row + i, column + j] for i, j in CORNERS]) - origin
        corner_labels[row, column] *= labels[tuple(corners.clip(0, np.subtract(labels.shape, 1)).T)]
        own = labels[top - origin[0] :, left - origin[1] :][:COARSE_STEP, :COARSE_STEP]
        bits = (own[..., None] == corner_labels[row, column]) @ (1 << np.arange(4))
        masks[top : top + COARSE_STEP, left : left + COARSE_STEP] = np.where(bits, bits, 15)
    indexes = np.arange(361)[:, None] * 720 + np.arange(721) % 720
    nodes = np.stack([indexes[i : i + 360, j : j + 720] for i, j in CORNERS], -1)
    edges = [
        nodes[(corner_labels[..., a] == corner_labels[..., b]) & (corner_labels[..., a] > 0)][:, [a, b]]
        for a in range(4)
        for b in range(a)
    ]
    return represented, np.unique(np.sort(np.concatenate(edges)), axis=0), masks


def sample_routes(positions: Array, edges: Array, sources: Array) -> tuple[Array, Array]:
    """Returns pairs of nodes within 3,000 km of each other, near ones more often, and their km by water."""
    random = np.random.default_rng(0)
    lengths = np.linalg.norm(positions[edges[:, 0]] - positions[edges[:, 1]], axis=1) + 1e-3
    graph = sparse.csr_array((lengths, tuple(edges.T)), (len(positions), len(positions)))
    graph = (graph + graph.T).tocsr()
    wet_nodes = np.unique(edges)
    wet_positions = positions[wet_nodes].astype(np.float32)
    pairs, water_km = [], []
    for source in sources:
        chords_squared = 2 * (positions[source] @ positions[source] - wet_positions @ positions[source])
        near = np.flatnonzero(chords_squared < 3000**2)
        targets = wet_nodes[near[random.uniform(size=len(near)) < 600**2 / (chords_squared[near] + 600**2)]]
        pairs.append(np.c_[np.full(len(targets), source), targets])
        water_km.append(dijkstra(graph, indices=source, limit=4500)[targets] / GRAPH_OVERESTIMATE)
    return np.concatenate(pairs), np.concatenate(water_km)


def fit_sea_routes() -> tuple[Array, Array]:
    """Returns the detour coordinates in km at the coarse nodes, and the fine nodes' corner masks."""
    random = np.random.default_rng(0)
    is_water = find_water()
    represented, edges, masks = connect_nodes(is_water)
    longitude, latitude = (
        values[tuple(represented)] for values in make_node_coordinates(FINE_NODES_PER_DEGREE)
    )
    positions = to_cartesian_km(longitude, latitude)[:, :-1].reshape(-1, 3)
    wet_nodes = np.unique(edges)
    is_coastal = ndimage.maximum_filter(~is_water, 25)[::COARSE_STEP, :-1:COARSE_STEP].ravel()[wet_nodes]
    weights = np.cos(np.radians(latitude[:, :-1].ravel()[wet_nodes])) ** 2 * (1 + 30 * is_coastal)
    sources = random.choice(wet_nodes, SOURCE_COUNT, replace=False, p=weights / weights.sum())
    pairs, water_km = sample_routes(positions, edges, sources)
    pairs, water_km = np.r_[pairs, edges, edges], np.r_[water_km, np.zeros(2 * len(edges))]
    chords = np.linalg.norm(positions[pairs[:, 0]] - positions[pairs[:, 1]], axis=1)
    is_lower_bound = torch.from_numpy(water_km > np.hypot(chords, MAX_DETOUR_KM))
    log_targets = torch.from_numpy(
        np.log(water_km.clip(chords, np.hypot(chords, MAX_DETOUR_KM)) + 30)
    ).float()
    chords_squared = torch.from_numpy(chords**2 + 1).float()

    def compute_loss(squared_detours: Tensor, batch: Tensor) -> Tensor:
        errors = torch.log((chords_squared[batch] + squared_detours).sqrt() + 30) - log_targets[batch]
        return torch.where(is_lower_bound[batch], errors.clamp(max=0), errors).square().mean()

    # Noise that has diffused through the water differs most across barriers.
    adjacency = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), (len(positions), len(positions)))
    adjacency = adjacency + adjacency.T + sparse.eye_array(len(positions))
    diffusion = (sparse.diags_array(1 / adjacency.sum(1)) @ adjacency).astype(np.float32)
    initial = random.normal(size=(len(positions), DIMENSION_COUNT)).astype(np.float32)
    for _ in range(600):
        initial = diffusion @ initial
    initial *= 150 / initial[wet_nodes].std()
    detours = fit_coordinates(initial, pairs, compute_loss, 12, 900).astype(np.float32)
    for _ in range(3):
        detours = diffusion @ detours
    is_wet = np.isin(np.arange(len(positions)), wet_nodes).reshape(361, 720)
    filled = fill_from_nearest(detours.reshape(361, 720, -1), is_wet)
    return np.pad(filled, ((0, 0), (0, 1), (0, 0)), "wrap"), masks

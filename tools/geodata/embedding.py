"""Fits coordinates for the nodes of a grid to distances between pairs of nodes."""

from collections.abc import Callable

import numpy as np
import torch
from tiled_grid import Array
from torch import Tensor

PAIRS_PER_STEP = 200_000


def fit_coordinates(
    initial: Array,
    pairs: Array,
    compute_loss: Callable[[Tensor, Tensor], Tensor],
    learning_rate: float,
    step_count: int,
) -> Array:
    """Minimizes compute_loss(squared distances, indexes into `pairs`), where `pairs` is [pair][2]."""
    torch.manual_seed(0)
    coordinates = torch.tensor(initial, dtype=torch.float32, requires_grad=True)
    node_pairs = torch.from_numpy(pairs.astype(np.int64))
    optimizer = torch.optim.Adam([coordinates], eps=1e-12, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, learning_rate, total_steps=step_count)
    for _ in range(step_count):
        batch = torch.randint(len(pairs), (PAIRS_PER_STEP,))
        first, second = (coordinates.index_select(0, nodes) for nodes in node_pairs[batch].T)
        optimizer.zero_grad()
        torch.autograd.backward(compute_loss((first - second).square().sum(1), batch))
        optimizer.step()
        schedule.step()
    return coordinates.detach().numpy()

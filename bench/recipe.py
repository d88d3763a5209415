"""The method of Dorm et al. (2024) in PyTorch: trains SINR, thresholds by LPT-R, and maps at resolution 5.

Batches are slices of tensors in memory, and all species are scored together, one block of H3 cells at a time.
The script prints its timings as JSON.
"""

import argparse
import json
import time
from dataclasses import dataclass
from pathlib import Path

import h3.api.numpy_int as h3
import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_sinr import (
    BATCH_SIZE,
    DECAY,
    EPOCHS,
    LEARNING_RATE,
    RECORD_CAP,
    Sinr,
    compute_full_loss,
    encode_coordinates,
)

PRESENCE_RESOLUTION, MAP_RESOLUTION, PERCENTILE = 4, 5, 5
CELLS_PER_BLOCK = 4096


@dataclass
class Records:
    names: list[str]
    species: Tensor  # [records], indexes into `names`
    points: Tensor  # [records, 2], longitude and latitude


def read_records(path: Path) -> Records:
    table = pd.read_csv(path, usecols=["species", "longitude", "latitude"]).dropna()
    capped = table.sample(frac=1, random_state=1).groupby("species").head(RECORD_CAP)
    species, names = pd.factorize(capped["species"], sort=True)
    points = torch.tensor(capped[["longitude", "latitude"]].to_numpy())
    return Records(list(names), torch.tensor(species), points)


def train_model(model: Sinr, records: Records, epochs: int) -> list[float]:
    """Returns the seconds that each epoch took."""
    optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, DECAY)
    inputs = encode_coordinates(records.points)
    seconds = []
    model.train()
    for _ in range(epochs):
        start = time.perf_counter()
        for rows in torch.randperm(len(inputs)).split(BATCH_SIZE):
            optimiser.zero_grad()
            compute_full_loss(model, inputs[rows], records.species[rows]).backward()
            optimiser.step()
        schedule.step()
        seconds.append(time.perf_counter() - start)
    model.eval()
    return seconds


def get_cell_centres(cells: list[int]) -> Tensor:
    return torch.tensor(np.array([h3.cell_to_latlng(cell) for cell in cells])).flip(1)


@torch.inference_mode()
def select_thresholds(model: Sinr, records: Records) -> Tensor:
    thresholds = []
    for species, head in enumerate(model.class_emb.weight):
        points = records.points[records.species == species].tolist()
        cells = {
            h3.latlng_to_cell(latitude, longitude, PRESENCE_RESOLUTION) for longitude, latitude in points
        }
        scores = (model.feats(encode_coordinates(get_cell_centres(list(cells)))) @ head).sigmoid()
        thresholds.append(scores.quantile(PERCENTILE / 100))
    return torch.stack(thresholds)


@torch.inference_mode()
def compute_binary_maps(model: Sinr, thresholds: Tensor) -> Tensor:
    """Returns a row for each cell of the world, with a presence bit for each species."""
    cells = np.concatenate([h3.cell_to_children(base, MAP_RESOLUTION) for base in h3.get_res0_cells()])
    blocks = encode_coordinates(get_cell_centres(cells.tolist())).split(CELLS_PER_BLOCK)
    bits = [np.packbits((model(block) >= thresholds).numpy(), axis=1) for block in blocks]
    return torch.from_numpy(np.concatenate(bits))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--train-only", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.manual_seed(1)
    # Creating the first optimiser imports much of PyTorch, so do that before timing.
    torch.optim.Adam([torch.zeros(1)])

    start = time.perf_counter()
    records = read_records(options.records)
    model = Sinr(len(records.names))
    epoch_seconds = train_model(model, records, options.epochs)
    if not options.train_only:
        compute_binary_maps(model, select_thresholds(model, records))
    timings = {
        "seconds": time.perf_counter() - start,
        "epoch_seconds": epoch_seconds,
    }
    print(json.dumps(timings))


if __name__ == "__main__":
    main()
